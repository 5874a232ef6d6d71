import { existsSync, readFileSync } from 'node:fs';
import { lcovFolder } from '../../probes/lcov-folder.ts';
import { expectJunit } from '../../probes/report.ts';
import { type ReportingRun, standIn } from '../../probes/stand-in.ts';
import { taskIn } from '../task.ts';

const LEFT_ALONE = /^(-h|--(help|no-run|junit-path)(=.*)?)$/;

/** A task calls Deno itself and not the one on the PATH. What follows the task's name is added to its last command. */
function endsInTests(name: string): boolean {
  const config = ['deno.json', 'deno.jsonc'].find(existsSync);
  const task = (config && taskIn(readFileSync(config, 'utf8'), name)) ?? '';
  const last = /(?:^|&& *)(?:\w+=\S* +)*deno test\b([^&|;<>()#]*)$/.exec(task)?.[1]?.split(' ');
  return last !== undefined && !last.some((word) => word === '--' || LEFT_ALONE.test(word));
}

function plan(args: string[]): ReportingRun | undefined {
  const [command, name = ''] = args;
  const at = command === 'test' ? 1 : command === 'task' && endsInTests(name) ? 2 : 0;
  if (at === 0 || args.some((word) => LEFT_ALONE.test(word))) return undefined;
  const folder = lcovFolder(args, 'deno.json', 'deno.jsonc');
  return { args: args.toSpliced(at, 0, `--junit-path=${expectJunit()}`, ...(folder ? [`--coverage=${folder}`] : [])) };
}

standIn(plan, { runsScripts: true });
