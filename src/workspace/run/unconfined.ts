import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Command } from '../../journal/results.ts';
import { commandExports } from '../../system/environment.ts';
import { secretMask } from '../../system/secrets.ts';
import type { Auditor } from '../auditor.ts';
import { execute } from './command.ts';

export interface Ending {
  /** Null after a time-out. */
  exitCode: number | null;
  output: string;
}

/** Runs a command as `CI=1 COMMAND` in the user's own shell would: with no sandbox, and nothing of the kit's. */
export async function runUnconfined(auditor: Auditor, { run, dir, timeout }: Command): Promise<Ending> {
  const greeting = randomBytes(6).toString('hex');
  const script = {
    command: run,
    cwd: join(auditor.project.repo.root, dir),
    env: { CI: '1', ...commandExports() },
    greeting,
  };
  const unconfined: Auditor = { ...auditor, sandbox: (argv) => [...argv] };
  const { exitCode, output } = await execute(unconfined, timeout, `shell-${greeting}.log`, script);
  return { exitCode, output: secretMask()(output) };
}
