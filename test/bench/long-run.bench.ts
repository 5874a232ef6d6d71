// The installed hook's time and peak memory late in a long run against early in it. Options: --rounds 1000 --sessions 4
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { RecordedEvent } from '../../src/journal/events.ts';
import { createJournal } from '../../src/journal/file.ts';
import { findProject } from '../../src/project/project.ts';
import type { Fixture } from '../support/fixture.ts';
import { next, round, say } from '../support/replies.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';
import { median, printTable, within } from './table.ts';

const AIM = 1.3;
const EARLY = 10;
const PAUSE = [next({ stop: 'ask', why: 'Go on?' }), say('Go on?')];

/**
 * Loaded into every Node process of a session. The hook is the one that leaves its event's name in `last-hook`.
 * The peak is from /proc, since `maxRSS` starts at that of the parent, which is Codex.
 */
const PROBE = `const fs = require('node:fs'), write = fs.writeFileSync;
let hook;
fs.writeFileSync = (path, data, ...rest) => {
  if (String(path).endsWith('last-hook')) hook = data;
  return write(path, data, ...rest);
};
process.on('exit', () => hook && fs.appendFileSync(process.env.HOME + '/hooks.jsonl',
  JSON.stringify({ hook, ms: performance.now(), cpu: (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    mb: /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1] / 1024 }) + '\\n'));`;

interface Sample {
  hook: string;
  ms: number;
  cpu: number;
  mb: number;
}

/** A run whose first round is real. The rest repeat its events, each with a step and a criterion of its own. */
async function runOf(rounds: number): Promise<Fixture> {
  const fixture = await tiny();
  writeFileSync(join(fixture.home, 'probe.cjs'), PROBE);
  await fixture.codex({ root: [...round(opening('first')), ...PAUSE], children: [maker('first')] });
  const { store } = await findProject(fixture.repo);
  const id = store.latestId() as string;
  const { entries } = store.history(id);
  const [from, to] = [
    entries.findIndex(({ type }) => type === 'sealed'),
    entries.findIndex(({ type }) => type === 'delivered') + 1,
  ];
  const copy = (n: number): RecordedEvent[] =>
    JSON.parse(
      JSON.stringify(entries.slice(from, to))
        .replace('"n":1,', `"n":${n},`)
        .replaceAll('"r1.1"', `"r${n}.1"`)
        .replaceAll(
          'Make first',
          `Move the handlers of module ${n} to the new router, keep their behaviour, and add tests`,
        )
        .replaceAll('test -f first', `npx vitest run test/modules/module-${n}.test.ts`),
    );
  const copies = Array.from({ length: rounds - 2 }, (_, index) => copy(index + 2));
  const all = [...entries.slice(0, to), ...copies.flat(), ...entries.slice(to)];
  createJournal(
    store.journal(id),
    all.map((entry) => [entry]),
  );
  return fixture;
}

async function session(fixture: Fixture, name: string): Promise<Sample[]> {
  const log = join(fixture.home, 'hooks.jsonl');
  rmSync(log, { force: true });
  const names = [`${name}a`, `${name}b`];
  await fixture.codex({
    root: [...names.flatMap((each) => round(step(each))), ...PAUSE],
    children: names.map(maker),
    env: { NODE_OPTIONS: `--require ${JSON.stringify(join(fixture.home, 'probe.cjs'))}` },
  });
  return readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export default async function (options: string[]): Promise<void> {
  const { values } = parseArgs({
    args: options,
    strict: false,
    options: { rounds: { type: 'string', default: '1000' }, sessions: { type: 'string', default: '4' } },
  });
  const [late, sessions] = [Number(values.rounds), Number(values.sessions)];
  const runs = [];
  for (const rounds of [EARLY, late]) {
    const fixture = await runOf(rounds);
    // The journal was written from outside, so the first hooks fold all of it, as they do once after an upgrade.
    runs.push({ fixture, rounds, cold: await session(fixture, 'warm'), samples: [] as Sample[] });
  }
  for (let n = 0; n < sessions; n += 1)
    for (const run of runs) run.samples.push(...(await session(run.fixture, `s${n}`)));
  for (const { fixture, rounds } of runs) {
    const passed = (await verdicts(fixture)).filter((verdict) => verdict === 'pass').length;
    if (passed !== rounds + 1 + 2 * sessions)
      throw new Error(`Only ${passed} rounds passed, so the hooks did other work.`);
  }

  const compare = (sides: Sample[][], key: 'ms' | 'cpu' | 'mb') => {
    const [early = 0, later = 0] = sides.map((samples) => median(samples.map((sample) => sample[key])));
    return { cells: [early.toFixed(0), later.toFixed(0), (later / early).toFixed(2)], ratio: later / early };
  };
  const row = (name: string, sides: Sample[][]) => {
    const [time, memory] = [compare(sides, 'ms'), compare(sides, 'mb')];
    return [
      name,
      ...time.cells,
      compare(sides, 'cpu').ratio.toFixed(2),
      ...memory.cells,
      within(Math.max(time.ratio, memory.ratio), AIM),
    ];
  };
  const hooks = [...new Set(runs.flatMap(({ samples }) => samples.map(({ hook }) => hook)))];
  printTable(
    [
      'Hook',
      `ms at ${EARLY}`,
      `ms at ${late}`,
      'Ratio',
      'CPU ratio',
      `MB at ${EARLY}`,
      `MB at ${late}`,
      'Ratio',
      `Within ${AIM} times`,
    ],
    [
      ...hooks.map((hook) =>
        row(
          hook,
          runs.map(({ samples }) => samples.filter((sample) => sample.hook === hook)),
        ),
      ),
      row(
        'first hook, with no cache',
        runs.map(({ cold }) => cold.slice(0, 1)),
      ).with(-1, ''),
    ],
  );
}
