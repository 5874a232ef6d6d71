import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Command, CommandResult } from '../run/results.ts';
import { shellArgv } from '../system/shell.ts';
import { supervise } from '../system/supervised.ts';
import { clipStart, plain } from '../system/text.ts';
import { openLog } from './log.ts';
import type { Site } from './site.ts';

const MAX_EXCERPT = 900;

/** Without CI, jest and vitest write missing snapshots and pass. Without the npm setting, `npx` of a missing package hangs. */
const ENV = { CI: '1', NO_COLOR: '1', npm_config_offline: 'true', PYTHONDONTWRITEBYTECODE: '1' };

/** Runs one command in the sandbox, with its output in a log. */
export async function runCommand(site: Site, command: Command): Promise<CommandResult> {
  const token = randomBytes(6).toString('hex');
  const log = `${command.kind}-${token}.log`;
  mkdirSync(site.logs, { recursive: true });
  const output = openLog(join(site.logs, log));
  const cwd = join(site.project.repo.root, command.dir);
  const argv = site.sandbox(shellArgv({ command: command.run, cwd, env: ENV, greeting: token }));
  const started = performance.now();
  const child = supervise(argv, { cwd: site.project.cwd, stdout: output.fd as 1, stderr: 'pipe' });
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    child.stop();
  }, command.timeout * 1000);
  const { exitCode = null, stderr } = await child.process;
  clearTimeout(timer);
  const text = output.close();
  // The sandbox's own failure has an exit code like any other. Only the greeting shows that the command began.
  const began = String(stderr).includes(token);
  const outcome = timedOut ? 'timeout' : !began ? 'unconfined' : exitCode === 0 ? 'pass' : 'fail';
  const told = outcome === 'unconfined' ? String(stderr).split('\nStack backtrace')[0] : text;
  return {
    ...command,
    outcome,
    exitCode: timedOut ? null : exitCode,
    ms: Math.round(performance.now() - started),
    log,
    excerpt: outcome === 'pass' ? '' : clipStart(plain(told ?? '').trim(), MAX_EXCERPT),
  };
}
