// What a round costs beside a suite of ten seconds, and how often a run starts that suite.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Conversation } from '../support/conversation.ts';
import { type Files, Fixture } from '../support/fixture.ts';
import { installTarball } from '../support/package.ts';
import { say, write } from '../support/replies.ts';
import { latestRun } from './replay/installation.ts';
import { median, printTable, within } from './table.ts';

const FILES = 20;
const MS_A_FILE = 500;
const REPEATS = 3;

const source = (n: number, value = n, more = '') => ({ [`src/m${n}.js`]: `export const value = ${value};\n${more}` });

/** Each file notes that it ran, under an id that all files in one start of the runner share. */
const testFile = (log: string, n: number, value: number | string = n, more = '') => ({
  [`test/m${n}.test.js`]: `import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import * as m from '../src/m${n}.js';
import { start } from '../start.js';

it('m${n} has its value', async () => {
  appendFileSync(${JSON.stringify(log)}, start + ' m${n}\\n');
  await new Promise((resolve) => setTimeout(resolve, ${MS_A_FILE}));
  assert.equal(m.value, ${value});
${more}});
`,
});

function projectFiles(log: string): Files {
  const modules = Array.from({ length: FILES }, (_, n) => ({ ...source(n), ...testFile(log, n) }));
  return Object.assign({}, ...modules, {
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'mocha' } }),
    'start.js': 'export const start = crypto.randomUUID();\n',
  });
}

/** The suite's starts since the last call. */
function takeStarts(log: string): { whole: number; files: number } {
  const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean);
  writeFileSync(log, '');
  const starts = new Map<string, number>();
  for (const [start = ''] of lines.map((line) => line.split(' '))) starts.set(start, (starts.get(start) ?? 0) + 1);
  return { whole: [...starts.values()].filter((files) => files === FILES).length, files: lines.length };
}

const oneFile = (n: number) => `npm test -- test/m${n}.test.js`;

interface Case {
  name: string;
  accept: string;
  files: Record<string, string>;
  verdict?: string;
  waives?: string;
  aim?: number;
}

function casesOf(log: string): Case[] {
  const extra = 'export const extra = true;\n';
  const edited = (n: number) => ({
    ...source(n, n, extra),
    ...testFile(log, n, n, '  assert.ok(m.extra === true);\n'),
  });
  const reworded = (n: number) => ({ ...source(n, n, extra), ...testFile(log, n, `${n} * Number(m.extra)`) });
  const changed = { ...source(7, 70), ...testFile(log, 7, 70) };
  return [
    { name: 'The first round, with the baseline', accept: oneFile(0), files: source(0, 0, extra) },
    { name: 'No test edited', accept: oneFile(1), files: source(1, 1, extra), aim: 1.2 },
    { name: 'No test edited', accept: 'npm test', files: source(2, 2, extra), aim: 1.2 },
    { name: 'Source changed, a test gains a line', accept: oneFile(3), files: edited(3), aim: 1.5 },
    { name: 'Source changed, a test line edited', accept: oneFile(4), files: reworded(4), aim: 1.5 },
    { name: 'Source changed, a test line edited', accept: 'npm test', files: reworded(5), aim: 1.5 },
    { name: 'A waivable FAIL, with its one repair', accept: oneFile(7), files: changed, verdict: 'fail' },
    { name: 'The same with the waiver', accept: oneFile(7), files: changed, waives: 'test/m7.test.js' },
  ];
}

async function bareSeconds(project: Fixture): Promise<number> {
  const times: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const { exitCode, durationMs, stdout, stderr } = await project.exec(['npm', 'test']);
    if (exitCode !== 0) throw new Error(`The generated suite fails:\n${stdout}\n${stderr}`);
    times.push(durationMs / 1000);
  }
  return median(times);
}

async function measure(log: string, tarball?: string): Promise<void> {
  const project = new Fixture(projectFiles(log));
  if (tarball) await installTarball(project, tarball);
  await project.init();
  const bare = await bareSeconds(project);
  takeStarts(log);

  const cases = casesOf(log);
  const conversation = await Conversation.start(project, 'Extend the modules.');
  const rows: (string | number)[][] = [];
  let wholeRuns = 0;
  const addRow = (name: string, accept: string, seconds: number, aim?: number) => {
    const { whole, files } = takeStarts(log);
    wholeRuns += whole;
    const ratio = seconds / bare;
    rows.push([
      name,
      accept,
      `${seconds.toFixed(1)} s`,
      `${ratio.toFixed(2)}×`,
      whole,
      files,
      aim ? `${aim}×` : '',
      aim ? within(ratio, aim) : '',
    ]);
  };
  try {
    for (const [index, { name, accept, files, verdict = 'pass', waives, aim }] of cases.entries()) {
      const contract = {
        ...(index === 0 && { goal: 'Extend the modules', done: [{ run: 'npm test' }] }),
        ...{ step: name, accept: [{ run: accept }] },
        ...(waives && { may_change: { [waives]: 'The value is meant to change' } }),
      };
      const { seconds, told } = await conversation.round(contract, [write(files), say('Changed.')]);
      const round = (await latestRun(project))?.rounds[index];
      if (round?.verdict !== verdict)
        throw new Error(`"${name}" should ${verdict}, but the manager was told:\n${told}`);
      addRow(name, accept, seconds, aim);
    }
    const { seconds, told, reviewed } = await conversation.finish();
    if (!reviewed || (await latestRun(project))?.status !== 'complete')
      throw new Error(`The run did not complete:\n${told}`);
    addRow('The final audit and the review', '', seconds);
  } finally {
    await conversation.leave();
  }

  console.log(
    `\`npm test\` runs ${FILES} mocha files one after another, in ${bare.toFixed(1)} s. A round is timed from spawn to verdict.\n`,
  );
  printTable(['Round', '`accept`', 'Time', 'To the suite', 'Whole runs', 'Files run', 'Aim', ''], rows);
  const aim = cases.length + 2;
  console.log(
    `\nWhole runs of the suite in this run of ${cases.length} rounds: ${wholeRuns}. Aim: ${aim}, ${within(wholeRuns, aim)}.`,
  );
}

export default async function suiteCost(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { tarball: { type: 'string' } }, strict: false });
  // The one place outside the project that a sandboxed check can write to.
  const folder = mkdtempSync(join(tmpdir(), 'lh-suite-'));
  try {
    await measure(join(folder, 'starts'), values.tarball as string | undefined);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
