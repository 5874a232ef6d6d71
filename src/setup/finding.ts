import type { HostName } from '../hosts/layout.ts';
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

export const ok = (id: string, text: string): Finding => ({ id, status: 'ok', text });
export const warn = (id: string, text: string, fix?: string): Finding => ({ id, status: 'warn', text, fix });
export const fail = (id: string, text: string, fix?: string): Finding => ({ id, status: 'fail', text, fix });

export const isFailure = ({ status }: Finding): boolean => status === 'fail';

export const RUN_INIT = `Run ${advice('init')}.`;
export const runInitFor = (host: HostName): string =>
  host === 'codex' ? RUN_INIT : `Run ${advice(`init --host ${host}`)}.`;
export const RUN_INIT_TRUST = `Run ${advice('init --trust')}.`;

/** One thing that cannot be read must not hide the rest. Its error already names the fix. */
export async function attempt(id: string, examine: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await examine();
  } catch (error) {
    return [fail(id, messageOf(error))];
  }
}
