// The fake host's shell and patch tool. Neither is confined.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { execa } from 'execa';

export async function runShell(command: string, cwd: string, env: Record<string, string>): Promise<string> {
  const options = { cwd, env, extendEnv: false, reject: false, all: true, stripFinalNewline: false } as const;
  return (await execa('bash', ['-c', command], { ...options, stdin: 'ignore' })).all;
}

/** Takes what `write` in replies.ts makes. */
export function applyPatch(patch: string, cwd: string): string {
  for (const hunk of patch.split(/^\*\*\* /m).slice(2, -1)) {
    const [, verb, name = '', body = ''] = /^(Add|Delete) File: (.+)\n([\s\S]*)/.exec(hunk) ?? [];
    if (!verb) throw new Error(`The fake host only adds and deletes whole files: ${hunk}`);
    const path = resolve(cwd, name);
    if (verb === 'Delete') rmSync(path);
    else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, body.replace(/^\+/gm, ''));
    }
  }
  return 'Success.';
}
