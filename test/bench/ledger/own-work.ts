// The built server on its own, with a simulated Codex: what its two hooks take, and what they save and add.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readLedgerFigures } from '../../../src/ledger/figures.ts';
import { Fixture } from '../../support/fixture.ts';
import { residentClient } from '../../support/resident-client.ts';
import { SimulatedThread } from '../../support/simulated-thread.ts';
import { standingShell } from '../../support/standing-shell.ts';
import { median, percentile, printTable, within } from '../table.ts';
import { sourceFiles, task } from './workload.ts';

const FILES = 300;
const WINDOW = 500;
/** Makes about 8% of the reads repeats, the share that could be reused in public Codex transcripts. */
const REREADS = 0.27;

function repository(padding = 0): Fixture {
  const fixture = new Fixture(sourceFiles(FILES));
  for (let file = 0; file < padding; file++) {
    const folder = fixture.path(`vendor/lib${Math.floor(file / 100)}`);
    if (file % 100 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/${file}.js`, '');
  }
  return fixture;
}

/** The time that a process's main thread has run for, where the system tells. It takes in work between the hooks. */
function cpuMs(pid: number | undefined): number {
  const file = `/proc/${pid}/schedstat`;
  return existsSync(file) ? Number.parseInt(readFileSync(file, 'utf8'), 10) / 1e6 : Number.NaN;
}

async function worker(fixture: Fixture) {
  const client = residentClient(fixture);
  const shell = standingShell(fixture.env);
  let spent = 0;
  const timed: typeof client.hooks = async (input, thread) => {
    const start = performance.now();
    const answer = await client.hooks(input, thread);
    spent += performance.now() - start;
    return answer;
  };
  // The hooks see the search of the whole tree. The shell is spared the padding, in which there is nothing to find.
  const run = (command: string, cwd: string) => shell.run(command.replace(/ \.$/, ' ./src'), cwd);
  const thread = new SimulatedThread(timed, fixture.repo, fixture.dir, run);
  // Codex starts the server a model request ahead of the first call.
  await thread.compact('hook');
  const steps = task(FILES, REREADS);
  const totals = { reads: 0, printed: 0 };
  const call = async (): Promise<{ waited: number; cpu: number }> => {
    const start = cpuMs(client.pid);
    const step = steps.next().value;
    spent = 0;
    if ('command' in step) {
      const { output, reused } = await thread.shell(step.command);
      if (/^(sed -n|nl)/.test(step.command)) totals.reads++;
      if (!reused) totals.printed += output.length;
    } else {
      const apply = () => fixture.write({ [step.path]: fixture.read(step.path).replace(step.old, step.text) });
      await thread.patch(`Update File: ${step.path}`, apply);
    }
    return { waited: spent, cpu: cpuMs(client.pid) - start };
  };
  const close = () => Promise.all([shell.close(), client.close()]);
  return { thread, totals, call, close };
}

export async function ownWork(): Promise<void> {
  const arms = [
    { name: `calls 1 to ${WINDOW}`, ...(await worker(repository())) },
    { name: `calls ${5001 - WINDOW} to 5,000`, ...(await worker(repository())) },
    { name: '100,000 files', ...(await worker(repository(100_000 - FILES))) },
  ].map((arm) => ({ ...arm, times: [] as { waited: number; cpu: number }[] }));
  for (let call = 0; call < 5000 - WINDOW; call++) await arms[1]?.call();
  for (let call = 0; call < WINDOW; call++) for (const arm of arms) arm.times.push(await arm.call());
  await Promise.all(arms.map(({ close }) => close()));
  const titles = { waited: 'Wait for both hooks of a call', cpu: "The server's CPU time for a call" };
  for (const measure of ['waited', 'cpu'] as const) {
    const rows = arms.map(({ name, times }) => {
      const values = times.map((time) => time[measure]);
      const [middle, high] = [median(values), percentile(values, 0.99)];
      return [name, middle.toFixed(2), within(middle, 2), high.toFixed(2), within(high, 20)];
    });
    printTable([titles[measure], 'Median ms', 'Aim 2', '99th percentile ms', 'Aim 20'], rows);
    if (measure === 'waited') console.log();
  }
}

export async function startUp(): Promise<void> {
  const fixture = new Fixture();
  const times = { bare: [] as number[], listed: [] as number[], ready: [] as number[] };
  for (let round = 0; round < 9; round++) {
    let start = performance.now();
    execFileSync(process.execPath, ['-e', '0'], { env: fixture.env });
    times.bare.push(performance.now() - start);
    start = performance.now();
    const client = residentClient(fixture);
    await client.request('tools/list');
    times.listed.push(performance.now() - start);
    await new SimulatedThread(client.hooks, fixture.repo, null, () => ({ output: '' })).compact('hook');
    times.ready.push(performance.now() - start);
    await client.close();
  }
  const row = (name: string, values: number[]) => [
    name,
    median(values).toFixed(0),
    (median(values) / median(times.bare)).toFixed(2),
  ];
  printTable(
    ['Start-up', 'Median ms', 'Ratio'],
    [row('an empty Node', times.bare), row('tools listed', times.listed), row('first hook answered', times.ready)],
  );
}

export async function longTask(): Promise<void> {
  const fixture = repository();
  const { thread, totals, call, close } = await worker(fixture);
  for (let calls = 1; calls <= 1000; calls++) {
    await call();
    if (calls % 200 === 0) await thread.compact('hook');
  }
  await close();
  const { reuses, bytesSaved, bytesAdded, staleWarnings, nudges } = readLedgerFigures(fixture.path('.git/lh'));
  printTable(
    ['A scripted task of 1,000 calls', 'Figure'],
    [
      ['reads reused', `${reuses} of ${totals.reads}`],
      ['stale warnings, nudges', `${staleWarnings}, ${nudges}`],
      ['bytes of output with no ledger', totals.printed + bytesSaved],
      ['bytes saved', bytesSaved],
      ['bytes added', bytesAdded],
    ],
  );
}
