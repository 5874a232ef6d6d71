import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { runCase } from '../support/crash/case.ts';
import { canMount } from '../support/crash/disk.ts';
import { FAULTS, type Fault, HARMS, type Harm } from '../support/crash/scenario.ts';
import { type Command, scenarioOf } from '../support/crash/scenarios.ts';
import { printTable, within } from './table.ts';

/** Kills, sleeps and full disks in each thousand faults. A session's cost several times what a command's do. */
const MIX: Record<Command, number[]> = {
  codex: [30, 15, 15],
  run: [30, 15, 15],
  rollback: [260, 10, 110],
  init: [170, 10, 70],
  uninstall: [170, 10, 70],
};

/** Sleepers cost nothing, so more of them go side by side. */
const SLEEPERS = 5;

interface Cell {
  command: Command;
  fault: Fault;
  wanted: number;
  /** With those that cases under way may still deal. */
  booked: number;
  cases: number;
}

async function work(cells: Cell[], harms: Harm[]): Promise<void> {
  for (;;) {
    const [cell] = cells
      .filter((each) => each.booked < each.wanted)
      .sort((a, b) => a.booked / a.wanted - b.booked / b.wanted);
    if (!cell) return;
    const seed = ++cell.cases;
    const scenario = scenarioOf(cell.command, seed);
    const most = Math.min(scenario.faults, cell.wanted - cell.booked);
    cell.booked += most;
    const outcome = await runCase(scenario, cell.fault, seed, { most });
    cell.booked += outcome.dealt - most;
    for (const harm of outcome.harms) console.log(`${cell.command}, ${cell.fault}, seed ${seed}: ${harm.join(': ')}`);
    harms.push(...outcome.harms);
    console.error(`${cell.command}, ${cell.fault}, seed ${seed}: ${outcome.dealt} dealt`);
  }
}

export default async function crash(args: string[]): Promise<void> {
  const options = { faults: { type: 'string', default: '1000' }, only: { type: 'string', default: '' } } as const;
  const { values } = parseArgs({ args, options, strict: false });
  console.log('`--faults N` sets the number, and `--only PATTERN` picks among names such as "run, full disk".');
  const mounts = canMount();
  if (!mounts) console.log('No disk can be mounted here, so none is filled.');
  const cells = (Object.keys(MIX) as Command[])
    .flatMap((command) =>
      FAULTS.map((fault, at): Cell => {
        const wanted = Math.ceil(((MIX[command][at] as number) * Number(values.faults)) / 1000);
        return { command, fault, wanted, booked: 0, cases: 0 };
      }),
    )
    .filter(
      ({ command, fault }) => `${command}, ${fault}`.match(String(values.only)) && (mounts || fault !== 'full disk'),
    );
  const harms: Harm[] = [];
  const lanes = (length: number, sleeps: boolean) =>
    Array.from({ length }, () =>
      work(
        cells.filter(({ fault }) => (fault === 'sleep') === sleeps),
        harms,
      ),
    );
  await Promise.all([...lanes(2 * availableParallelism(), false), ...lanes(SLEEPERS, true)]);

  const sum = (some: Cell[], key: 'booked' | 'cases') => some.reduce((total, cell) => total + cell[key], 0);
  const row = (command: string) => {
    const own = cells.filter((cell) => cell.command === command);
    return [command, ...FAULTS.map((name) => own.find(({ fault }) => fault === name)?.booked ?? 0), sum(own, 'cases')];
  };
  console.log();
  printTable(['Faults', ...FAULTS, 'Cases'], Object.keys(MIX).map(row));
  console.log();
  const counts = HARMS.map((name) => [name, harms.filter(([kind]) => kind === name).length] as const);
  printTable(
    [`Over ${sum(cells, 'booked')} faults`, 'Count', 'Aim', ''],
    counts.map(([name, count]) => [name, count, 0, within(count, 0)]),
  );
}
