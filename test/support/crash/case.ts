// One case: a command meets a fault, is tried again and meets the next, and is then left to finish.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Fixture } from '../fixture.ts';
import { kill, processesOf, sleepFor } from '../processes.ts';
import { type Disk, mountDisk } from './disk.ts';
import { type Fault, type Harm, harmsOf, LIMIT, type Scenario, type Subject, type Victims } from './scenario.ts';
import { Tripwire } from './tripwire.ts';

const STRAY_MS = 30_000;
const MAX_CLEAN_TRIES = 3;

/** Files of every standing with git, which no command has a reason to touch. */
const USERS_FILES = { 'mine/untracked': 'Only here.\n', 'mine/ignored.key': 'A secret.\n', 'mine/staged': 'Edited.\n' };

export function withUsersWork(fixture: Fixture): Fixture {
  fixture.write({ 'mine/.gitignore': '*.key\n', 'mine/staged': 'Stashed.\n' });
  fixture.git('add', 'mine');
  fixture.git('stash', '-q');
  fixture.git('stash', 'apply', '-q', '--index');
  fixture.write(USERS_FILES);
  return fixture;
}

function lostWork(fixture: Fixture, prepared: Fixture): Harm[] {
  const names = [...Object.keys(USERS_FILES), '.git/HEAD', '.git/index', '.git/refs/heads/main', '.git/refs/stash'];
  const isLost = (name: string) => !fixture.exists(name) || fixture.read(name) !== prepared.read(name);
  return harmsOf('lost file', names.filter(isLost));
}

function copyOf(prepared: Fixture, onOwnDisk = false): { fixture: Fixture; disk?: Disk } {
  const fixture = new Fixture();
  rmSync(fixture.repo, { recursive: true });
  const disk = onOwnDisk ? mountDisk(fixture.repo) : undefined;
  execFileSync('cp', ['-aT', prepared.repo, fixture.repo]);
  for (const name of ['home/config.toml', 'repo/.git/lh/install.json']) {
    const from = join(prepared.dir, name);
    if (!existsSync(from)) continue;
    writeFileSync(join(fixture.dir, name), readFileSync(from, 'utf8').replaceAll(prepared.repo, fixture.repo));
  }
  return { fixture, disk };
}

async function rehearse(scenario: Scenario) {
  const prepared = await scenario.prepare();
  const { fixture } = copyOf(prepared);
  const [wire, subject] = [new Tripwire(fixture), scenario.subject(fixture, fixture)];
  const ended = await subject.attempt(wire.env);
  if (!subject.isFinished(ended)) throw new Error(`It fails with no fault at all:\n${ended.told}`);
  return { prepared, undisturbed: fixture, steps: wire.steps };
}

const rehearsals = new Map<Scenario, ReturnType<typeof rehearse>>();

function rehearsalOf(scenario: Scenario): ReturnType<typeof rehearse> {
  const rehearsal = rehearsals.get(scenario) ?? rehearse(scenario);
  rehearsals.set(scenario, rehearsal);
  return rehearsal;
}

async function harmsAtTheEnd(fixture: Fixture, prepared: Fixture, subject: Subject, fault: Fault): Promise<Harm[]> {
  return [...lostWork(fixture, prepared), ...(await subject.finalHarms(fault))];
}

/** What a case would find if it ended undisturbed but for `damage`. It shows that a case can find something. */
export async function harmsAfter(scenario: Scenario, damage: (fixture: Fixture) => void): Promise<Harm[]> {
  const { prepared, undisturbed } = await rehearsalOf(scenario);
  const { fixture } = copyOf(undisturbed);
  const subject = scenario.subject(fixture, undisturbed);
  damage(fixture);
  return harmsAtTheEnd(fixture, prepared, subject, 'kill');
}

async function strays(fixture: Fixture): Promise<Harm[]> {
  for (let waited = 0; waited < STRAY_MS && processesOf(fixture).length > 0; waited += 200) await sleep(200);
  const found = processesOf(fixture);
  kill(found);
  return found.map(({ command }) => ['stray process', command.replace(/(?<=^.{60}).*(?=.{240}$)/s, ' … ')]);
}

const blow = fc.record({
  /** How far into the command, in thousandths. */
  at: fc.integer({ min: 1, max: 1000 }),
  /** Some come a moment after their step, so that they find a check, git or Codex at work. */
  lateMs: fc.oneof({ arbitrary: fc.constant(0), weight: 2 }, { arbitrary: fc.nat(150), weight: 1 }),
  victim: fc.nat(59),
  room: fc.constantFrom(0, 0, 4096, 16_384),
});

function killOneOf(fixture: Fixture, subject: Subject, pid: number, choice: number): Victims {
  const all = () => processesOf(fixture);
  const kinds = [{ find: () => all().filter((each) => each.pid === pid) }, { find: all }, ...(subject.victims ?? [])];
  const victims = kinds[choice % kinds.length] as Victims;
  // Twice, since one may start another between the listing and the kill.
  for (const _ of [1, 2]) kill(victims.find());
  return victims;
}

export interface Outcome {
  /** How many faults found something at work. */
  dealt: number;
  harms: Harm[];
}

export async function runCase(
  scenario: Scenario,
  fault: Fault,
  seed: number,
  { most = scenario.faults } = {},
): Promise<Outcome> {
  const { prepared, undisturbed, steps } = await rehearsalOf(scenario);
  const reach = scenario.resumes ? (2 * steps) / scenario.faults : steps;
  const blows = fc.sample(fc.noBias(blow), { seed, numRuns: scenario.faults }).slice(0, most);
  const { fixture, disk } = copyOf(prepared, fault === 'full disk');
  const [wire, subject] = [new Tripwire(fixture), scenario.subject(fixture, undisturbed)];
  const outcome: Outcome = { dealt: 0, harms: [] };

  async function deal(ending: Promise<unknown>): Promise<{ remedy?: string[] } | undefined> {
    const next = blows.shift();
    const pid = next && (await wire.after(Math.ceil((reach * next.at) / 1000), ending));
    if (!next || !pid) return undefined;
    if (next.lateMs > 0) {
      wire.release();
      if (await Promise.race([ending.then(() => true), sleep(next.lateMs, false)])) return undefined;
    }
    outcome.dealt++;
    const victims = fault === 'kill' ? killOneOf(fixture, subject, pid, next.victim) : {};
    if (fault === 'sleep') await sleepFor(fixture, (LIMIT + 1) * 1000);
    disk?.fill(next.room);
    wire.release();
    return (fault === 'sleep' && (await deal(ending))) || victims;
  }

  try {
    for (let cleanTries = 0, isFinished = false; !isFinished; ) {
      const ending = subject.attempt(blows.length > 0 ? wire.env : {});
      const dealt = await deal(ending);
      const ended = await ending;
      if (dealt?.remedy) await fixture.kit(dealt.remedy);
      outcome.harms.push(...(await strays(fixture)));
      disk?.makeRoom();
      outcome.harms.push(...lostWork(fixture, prepared), ...(await subject.harms(ended)));
      isFinished = subject.isFinished(ended);
      if (isFinished) break;
      if (fault === 'sleep') outcome.harms.push(['sleep counted', ended.told.slice(-600)]);
      const isNamed = ended.told.includes('The disk is full');
      if (disk && dealt && !isNamed) outcome.harms.push(['full disk not named', ended.told.slice(-600)]);
      if (!dealt && ++cleanTries === MAX_CLEAN_TRIES) {
        return { ...outcome, harms: [...outcome.harms, ['wrong end', ended.told.slice(-600)]] };
      }
    }
    outcome.harms.push(...(await harmsAtTheEnd(fixture, prepared, subject, fault)));
    return outcome;
  } finally {
    disk?.unmount();
    rmSync(fixture.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
