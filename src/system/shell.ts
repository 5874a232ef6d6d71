import { basename } from 'node:path';
import { LAUNCHER } from './compiled.js';
import type { Platform } from './platform.ts';
import { powerShellScript } from './powershell.ts';
import { onPath } from './search-path.ts';
import { withPipeStatus } from './shell-text/pipe-status.ts';
import { quoteOn } from './shell-text/quote.ts';

export interface ShellScript {
  command: string;
  /** POSIX shell code that runs first. */
  prelude?: string;
  cwd: string;
  env: Record<string, string>;
  /** More variables, set only if the shell can create this file. */
  ifWritable?: { file: string; env: Record<string, string> };
  /** Printed to standard error before the command starts. All that the command prints goes to standard output. */
  greeting: string;
}

/** The shell that a host gives a model to try its commands in, or `sh` where that one does not speak POSIX. */
export function shellOn(platform: Platform, { SHELL = '' }: NodeJS.ProcessEnv, has: (file: string) => boolean): string {
  if (platform === 'win32') return has('pwsh.exe') ? 'pwsh' : 'powershell';
  return ['bash', 'zsh'].includes(basename(SHELL)) ? SHELL : 'sh';
}

export function shellArgv(
  script: ShellScript,
  platform = process.platform,
  shell = shellOn(platform, process.env, onPath),
): string[] {
  return platform === 'win32' ? powerShellArgv(shell, script) : [shell, '-c', posixScript(script)];
}

function posixScript({ command, prelude, cwd, env, ifWritable, greeting }: ShellScript): string {
  const word = (text: string) => quoteOn('linux', text);
  const assign = (variables: Record<string, string>) =>
    Object.entries(variables).map(([name, value]) => `export ${name}=${word(value)}`);
  return [
    `echo ${word(greeting)} >&2; exec 2>&1; cd ${word(cwd)} || exit 126`,
    ...(prelude ? [prelude] : []),
    ...assign(env),
    ...(ifWritable
      ? [`if (true >${word(ifWritable.file)}) 2>/dev/null; then ${assign(ifWritable.env).join('; ')}; fi`]
      : []),
    // Otherwise only the last of several lines would count.
    ...(command.includes('\n') ? ['set -e'] : []),
    `eval ${word(withPipeStatus(command))}`,
  ].join('; ');
}

function powerShellArgv(shell: string, { command, cwd, env, ifWritable, greeting }: ShellScript): string[] {
  const launcher = [process.execPath, '-e', LAUNCHER, '--', JSON.stringify({ cwd, env, ifWritable, greeting })];
  // `npm` is a script, and by default 5.1 runs none. This is the default of 7, and an administrator's policy still wins.
  const options = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'RemoteSigned'];
  return [...launcher, shell, ...options, '-Command', powerShellScript(command)];
}
