import { basename } from 'node:path';

const windows = process.platform === 'win32';

/** One word for the shell that `shellArgv` starts, whatever the text holds. */
export function quote(text: string): string {
  return `'${windows ? text.replace(/['\u2018-\u201b]/g, '$&$&') : text.replaceAll("'", "'\\''")}'`;
}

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

/** The user's own shell where it speaks POSIX, since that is the one a model tries its commands in. */
export function shellArgv({ command, prelude, cwd, env, ifWritable, greeting }: ShellScript): string[] {
  const assign = (variables: Record<string, string>) =>
    Object.entries(variables).map(([name, value]) => `${windows ? '$env:' : 'export '}${name}=${quote(value)}`);
  const more = ifWritable ? [{ file: quote(ifWritable.file), set: assign(ifWritable.env).join('; ') }] : [];
  if (windows) {
    const script = [
      `[Console]::Error.WriteLine(${quote(greeting)})`,
      `Set-Location -LiteralPath ${quote(cwd)} -ErrorAction Stop`,
      ...assign(env),
      ...more.map(({ file, set }) => `try { [IO.File]::WriteAllText(${file}, ''); ${set} } catch {}`),
      `& {\n${command}\nif (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }\n} 2>&1`,
    ];
    return ['powershell', '-NoProfile', '-NonInteractive', '-Command', script.join('\n')];
  }
  const preferred = process.env.SHELL ?? '';
  const script = [
    `echo ${quote(greeting)} >&2; exec 2>&1; cd ${quote(cwd)} || exit 126`,
    ...(prelude ? [prelude] : []),
    ...assign(env),
    ...more.map(({ file, set }) => `if (true >${file}) 2>/dev/null; then ${set}; fi`),
    // Otherwise only the last of several lines would count.
    ...(command.includes('\n') ? ['set -e'] : []),
  ];
  const shell = ['bash', 'zsh'].includes(basename(preferred)) ? preferred : 'sh';
  return [shell, '-c', `${script.join('; ')}; eval ${quote(command)}`];
}
