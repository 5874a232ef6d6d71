import type { Project } from '../project/project.ts';
import { messageOf } from '../system/errors.ts';
import { advice } from '../system/self.ts';

export interface Finding {
  /** What was examined. It is stable, for scripts. */
  id: string;
  /** `fail`: the loop would not run. `warn`: it would, but there is something to know. */
  status: 'ok' | 'warn' | 'fail';
  text: string;
  fix?: string;
}

/** Where a command tells what it finds, as it goes. */
export interface OnProgress {
  /** A slow step begins. */
  starting(what: string): void;
  found(finding: Finding): void;
}

export const ok = (id: string, text: string): Finding => ({ id, status: 'ok', text });
export const warn = (id: string, text: string, fix?: string): Finding => ({ id, status: 'warn', text, fix });
export const fail = (id: string, text: string, fix?: string): Finding => ({ id, status: 'fail', text, fix });

export const isFailure = ({ status }: Finding): boolean => status === 'fail';

export const RUN_INIT = `Run ${advice('init')}.`;

/** `dir` is the project's own folder, or the same in the main checkout. */
export const runInitIn = ({ root }: Project, dir: string, command = 'init'): string =>
  `Run ${advice(command)}${dir === root ? '' : ` in the main checkout, ${dir}`}.`;

type Findings = Finding | Finding[];

/** One thing that cannot be read must not hide the rest. Its error already names the fix. */
export async function orFailure(id: string, examine: () => Findings | Promise<Findings>): Promise<Finding[]> {
  try {
    return [await examine()].flat();
  } catch (error) {
    return [fail(id, messageOf(error))];
  }
}
