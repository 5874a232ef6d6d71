// Starts a shell script under a supervisor, with a time limit and a log.

import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UNCONFINED } from '../../hosts/sandbox.ts';
import type { Command } from '../../journal/results.ts';
import { whileMarked } from '../../project/running-command.ts';
import { awake } from '../../system/clock.ts';
import { commandExports } from '../../system/environment.ts';
import { secretMask } from '../../system/secrets.ts';
import { type ShellScript, shellArgv } from '../../system/shell.ts';
import { supervise } from '../../system/supervised.ts';
import type { Auditor } from '../auditor.ts';
import { openLog } from './log.ts';

interface Execution {
  script: ShellScript;
  seconds: number;
  /** The log's file name. */
  log: string;
  /** Folders that it may not write, whatever the sandbox allows. */
  readOnly?: string[];
}

/** Runs the script in the auditor's sandbox, or in its fallback if that one does not start. */
export async function execute(auditor: Auditor, execution: Execution) {
  const { script, log } = execution;
  const first = await executeOnce(auditor, execution);
  const { fallback } = auditor.sandbox;
  if (!fallback || first.exitCode === null || first.stderr.includes(script.greeting)) return first;
  rmSync(join(auditor.logs, log));
  return executeOnce({ ...auditor, sandbox: fallback }, execution);
}

async function executeOnce(auditor: Auditor, { script, seconds, log, readOnly }: Execution) {
  auditor.halted?.throwIfAborted();
  const argv = auditor.sandbox(shellArgv(script), readOnly);
  mkdirSync(auditor.logs, { recursive: true });
  const output = openLog(join(auditor.logs, log));
  const started = awake.now();
  const child = supervise(argv, { cwd: auditor.project.cwd, stdout: output.fd as 1, stderr: 'pipe' });
  const limit = awake.limit(seconds * 1000);
  limit.onabort = child.stop;
  auditor.halted?.addEventListener('abort', child.stop);
  // A supervisor that a signal ended has no exit code.
  const { exitCode = 1, stderr } = await whileMarked(auditor.logs, script.command, log, child.process);
  limit.onabort = null;
  auditor.halted?.removeEventListener('abort', child.stop);
  const ms = Math.round(awake.now() - started);
  const ran = { exitCode: limit.aborted ? null : exitCode, ms, output: output.close(), stderr: String(stderr) };
  auditor.halted?.throwIfAborted();
  return ran;
}

export interface Exit {
  /** Null after a time-out. */
  exitCode: number | null;
  output: string;
}

/** Runs a command as `CI=1 COMMAND` in the user's own shell would: with no sandbox, and nothing of the kit's. */
export async function runUnconfined(auditor: Auditor, { run, dir, timeout }: Command): Promise<Exit> {
  const greeting = randomBytes(6).toString('hex');
  const script = {
    command: run,
    cwd: join(auditor.project.repo.root, dir),
    env: { CI: '1', ...commandExports() },
    greeting,
  };
  const unconfined: Auditor = { ...auditor, sandbox: UNCONFINED };
  const { exitCode, output } = await execute(unconfined, { script, seconds: timeout, log: `shell-${greeting}.log` });
  return { exitCode, output: secretMask()(output) };
}
