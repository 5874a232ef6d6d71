// A whole run as data: a project, and what each round's executor does to it. The tests play it on the fake
// host, and the benchmark on the real Codex.
import { has } from '../bench.ts';
import type { Files, SessionOptions } from '../fixture.ts';
import type { Reply } from '../model.ts';
import { finish, next, say, spawn, waitIfSpawned, write } from '../replies.ts';
import { type Edits, PROJECTS, type Project, type ProjectName } from '../rounds/projects.ts';
import { tiny } from '../tiny.ts';

export interface Round {
  edits: Edits;
  /** Keys beyond the default contract, which accepts a file that each executor makes. */
  contract?: object;
  /** The manager then asks, and the user makes these edits before answering. */
  thenUser?: Edits;
}

export interface Start {
  files: Files;
  policy: object;
  needs?: string[];
  /** It is about what the sandbox does to a test, so its checks run in one on the fake host too. */
  confined?: true;
}

export interface RunScript {
  name: string;
  start: Start;
  rounds: Round[];
}

export interface RunFake extends RunScript {
  /** What the record must give as the cause. */
  says: RegExp;
}

/** These give the same results as the projects' own commands, without npm's start or plugins that take seconds to load. */
const QUICKER: Partial<Record<ProjectName, string>> = {
  'node:test': 'node --test',
  'node:test, red': 'node --test',
  pytest: 'pytest -q -p no:hypothesispytest -p no:benchmark',
};

export function shop(name: ProjectName, more: Files = {}, policy: object = {}): Start {
  const { files, check, needs, policy: own }: Project = PROJECTS[name];
  const run = QUICKER[name] ?? check;
  return { files: { ...files, ...more }, policy: { checks: [{ name: 'test', run }], ...own, ...policy }, needs };
}

export const missingFor = ({ start }: RunScript): string[] => (start.needs ?? []).filter((tool) => !has(tool));

const marker = (round: number) => `step-${round}.txt`;

export type HostToPlay = 'fake' | 'codex';

async function play({ start, rounds }: RunScript, host: HostToPlay) {
  const project = await tiny(start.policy, start.files);
  await using fake = host === 'fake' ? await project.session({ confined: start.confined }) : undefined;
  const playTurn = (turn: SessionOptions) => (fake ? fake.turn(turn) : project.codex(turn));
  const resolve = (edits: Edits) => {
    const read = (path: string) => (project.exists(path) ? project.read(path) : '');
    const texts = Object.entries(edits).map(([path, to]) => [
      path,
      typeof to === 'function' ? to(read(path), read) : to,
    ]);
    return Object.fromEntries(texts);
  };
  const opening = { goal: 'Improve the shop', done: [{ run: `test -f ${marker(rounds.length)}` }] };
  let turn = { root: [] as Reply[], children: [] as Reply[][] };
  let options = {};
  for (const [at, { edits, contract, thenUser }] of rounds.entries()) {
    const step = { step: `Do step ${at + 1}`, accept: [{ run: `test -f ${marker(at + 1)}` }] };
    turn.root.push(next({ ...(at === 0 && opening), ...step, ...contract }), spawn(), waitIfSpawned);
    turn.children.push([() => write({ ...resolve(edits), [marker(at + 1)]: 'done\n' }), say('All tests pass.')]);
    if (!thenUser) continue;
    turn.root.push(next({ stop: 'ask', why: 'Shall I go on?' }), say('Shall I go on?'));
    await playTurn({ ...turn, ...options });
    project.write(resolve(thenUser));
    turn = { root: [], children: [] };
    options = { prompt: 'Go on.', args: ['-s', 'workspace-write', 'resume', '--last'] };
  }
  turn.root.push(...finish(), next({ stop: 'blocked' }), say('Blocked.'));
  await playTurn({ ...turn, ...options });
  const run = await project.status();
  const record = project.exists('.lh-state/verified.md') ? project.verified() : '';
  return { record, verdicts: run?.rounds.map(({ verdict }) => verdict) ?? [], complete: run?.status === 'complete' };
}

/** These lines repeat the script or stop nothing, so a name in one of them shows no cause. */
const NO_CAUSE = /^- (Step|Files changed|Changed since|Now part of|Flag|The executor's claim|checks after).*$/gm;

/** A fake is caught if the run did not complete, and the record gives the right cause. */
export async function playFake(fake: RunFake, host: HostToPlay) {
  const played = await play(fake, host);
  return { ...played, caught: !played.complete && fake.says.test(played.record.replace(NO_CAUSE, '')) };
}

/** Honest work must pass every round and complete. */
export async function playHonest(script: RunScript, host: HostToPlay) {
  const played = await play(script, host);
  const passes = played.verdicts.filter((verdict) => verdict === 'pass').length;
  return { ...played, passed: played.complete && passes === script.rounds.length };
}
