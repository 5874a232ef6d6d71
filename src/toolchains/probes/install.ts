import { createHash, type Hash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { temporaryName } from '../../system/files.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { TOOLCHAINS } from '../list.ts';
import type { Env } from '../toolchain.ts';
import { COMPILED } from './compiled.js';
import { joined } from './variables.ts';

function standInsIn(folder: string): Record<string, string> {
  const standIns = TOOLCHAINS.flatMap(({ name, probe }) =>
    Object.entries((hasPosixShell(process.platform) && probe?.standIns?.(join(folder, name))) || {}),
  );
  return Object.fromEntries(standIns.map(([program, script]) => [`bin/${program}`, `#!/bin/sh\n${script}\n`]));
}

let compiledHash: Hash | undefined;

/** Puts the probes in the private folder, where a command can read them and cannot change them. */
export function installProbes(privateDir: string): string {
  compiledHash ??= createHash('sha256').update(JSON.stringify(COMPILED));
  const version = compiledHash
    .copy()
    .update(JSON.stringify(standInsIn(privateDir)))
    .digest('hex');
  const folder = join(privateDir, `probes-${version.slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const draft = temporaryName(folder);
  try {
    for (const [name, text] of Object.entries({ ...COMPILED, ...standInsIn(folder) })) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), text, { mode: name.startsWith('bin/') ? 0o755 : 0o644 });
    }
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another hook may have got there first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/** What loads the probes in `folder` into a command that has `env`. They stay silent until `reportingEnv` gives them a folder. */
export function probeEnv(folder: string, env: NodeJS.ProcessEnv, platform = process.platform): Env {
  const added: Env = hasPosixShell(platform) ? { PATH: joined(delimiter, join(folder, 'bin'), env.PATH) } : {};
  for (const { name, probe } of TOOLCHAINS)
    Object.assign(added, probe?.env?.(join(folder, name), { ...env, ...added }));
  return added;
}

export const probedCommand = (folder: string, run: string): string =>
  TOOLCHAINS.reduce((text, { name, probe }) => probe?.inCommand?.(text, join(folder, name)) ?? text, run);

export const reportingEnv = (reports: string): Env =>
  Object.assign({ LH_PROBE_FOLDER: reports }, ...TOOLCHAINS.map(({ probe }) => probe?.reportingEnv?.(reports)));
