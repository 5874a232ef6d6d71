// Runs as `node -e` in the sandbox, and does for PowerShell what a POSIX shell's first line does for itself. In
// PowerShell 5.1, `2>&1` fails a program that writes to standard error, and a managed machine forbids calls to .NET.
import { spawnSync } from 'node:child_process';
import { writeFileSync, writeSync } from 'node:fs';
import { attempt } from './errors.ts';
import type { ShellScript } from './shell.ts';

const [settings = '', file = '', ...args] = process.argv.slice(1);
const { cwd, env, ifWritable, greeting }: Omit<ShellScript, 'command'> = JSON.parse(settings);

writeSync(2, `${greeting}\n`);
// Unlike a copy of it, `process.env` knows that on Windows `Path` and `PATH` are one.
Object.assign(process.env, env);
attempt(() => {
  if (!ifWritable) return;
  writeFileSync(ifWritable.file, '');
  Object.assign(process.env, ifWritable.env);
});
const { status, error } = spawnSync(file, args, { cwd, stdio: ['ignore', 1, 1], windowsHide: true });
if (error) writeSync(1, `${file} could not be started in ${cwd}: ${error.message}\n`);
process.exit(error ? 126 : (status ?? 1));
