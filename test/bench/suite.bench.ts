// What a round costs beside a suite of a minute, and how often a run starts that suite.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Conversation } from '../support/conversation.ts';
import { type Files, Fixture } from '../support/fixture.ts';
import { installTarball } from '../support/package.ts';
import { say, tool, write } from '../support/replies.ts';
import { latestRun } from './replay/installation.ts';
import { printTable, within } from './table.ts';

const FILES = 20;
const MS_A_FILE = 3000;
/** From the executor's end to the verdict, over the suite. */
const AIM = 0.5;

const START = 'export const start = crypto.randomUUID();\n';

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
    'package.json': JSON.stringify({ type: 'module', scripts: { test: `mocha --timeout ${3 * MS_A_FILE}` } }),
    'start.js': START,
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
  /** The executor calls `check` before it ends. */
  checks?: boolean;
  verdict?: string;
  waives?: string;
}

function casesOf(log: string): Case[] {
  const twice = 'export function twice(n) {\n  return n * 2;\n}\n';
  const feature = (n: number) => ({
    ...source(n, n, twice),
    ...testFile(log, n, n, '  assert.equal(m.twice(4), 8);\n'),
  });
  const shared = (comment: string) => ({ 'start.js': `// ${comment}\n${START}` });
  const changed = { ...source(7, 70), ...testFile(log, 7, 70) };
  return [
    { name: 'A comment, in the first round', accept: oneFile(0), files: source(0, 0, '// Zero.\n') },
    { name: 'A function and its test', accept: oneFile(3), files: feature(3) },
    { name: 'A function and its test', accept: 'npm test', files: feature(4) },
    { name: 'The same, after `check`', accept: oneFile(5), files: feature(5), checks: true },
    { name: 'A change that all tests reach', accept: oneFile(1), files: shared('One') },
    { name: 'The same, after `check`', accept: oneFile(1), files: shared('Two'), checks: true },
    { name: 'A waivable FAIL, with its one repair', accept: oneFile(7), files: changed, verdict: 'fail' },
    { name: 'The same with the waiver', accept: oneFile(7), files: changed, waives: 'test/m7.test.js' },
  ];
}

async function bareSeconds(project: Fixture): Promise<number> {
  const { exitCode, durationMs, stdout, stderr } = await project.exec(['npm', 'test']);
  if (exitCode !== 0) throw new Error(`The generated suite fails:\n${stdout}\n${stderr}`);
  return durationMs / 1000;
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
    for (const [index, { name, accept, files, verdict = 'pass', waives, checks }] of cases.entries()) {
      const contract = {
        ...(index === 0 && { goal: 'Extend the modules', done: [{ run: 'npm test' }] }),
        ...{ step: name, accept: [{ run: accept }] },
        ...(waives && { may_change: { [waives]: 'The value is meant to change' } }),
      };
      let ended = 0;
      const end = () => {
        ended = performance.now();
        return say('Changed.');
      };
      const { told } = await conversation.round(contract, [write(files), ...(checks ? [tool('check')] : []), end]);
      const seconds = (performance.now() - ended) / 1000;
      const round = (await latestRun(project))?.rounds[index];
      if (round?.verdict !== verdict)
        throw new Error(`"${name}" should ${verdict}, but the manager was told:\n${told}`);
      addRow(name, accept, seconds, AIM);
    }
    const { seconds, told, reviewed } = await conversation.finish();
    if (!reviewed || (await latestRun(project))?.status !== 'complete')
      throw new Error(`The run did not complete:\n${told}`);
    addRow('The final audit and the review', '', seconds);
  } finally {
    await conversation.leave();
  }

  console.log(
    `\`npm test\` runs ${FILES} mocha files one after another, in ${bare.toFixed(1)} s. A round is timed from the executor's end to the verdict. The first has the baseline's whole run too.\n`,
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
