import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { TOOLCHAINS } from '../list.ts';
import type { Env } from '../toolchain.ts';
import { probeEnv } from './install.ts';
import { entryFor, variablesIn } from './path-entry.ts';

/** Makes the entry that `path-entry.ts` describes, for a command with these variables, and gives the PATH with it. */
export function reportingPath(installed: string, reports: string, env: Env): Env {
  const [entry, users] = [entryFor(reports), commandEnv()];
  // Nothing of the user's may get past a filter that would stop it in their shell.
  const own = Object.entries(env).filter(([name, value]) => value && !(users[name] && value.includes(users[name])));
  const variables = { ...Object.fromEntries(own), ...probeEnv(installed, {}), LH_PROBE_FOLDER: reports };
  mkdirSync(entry);
  writeFileSync(variablesIn(entry), JSON.stringify(variables));
  for (const { name, probe } of hasPosixShell(process.platform) ? TOOLCHAINS : []) {
    for (const [program, script] of Object.entries(probe?.runnerStandIns?.(join(installed, name), entry) ?? {}))
      writeFileSync(join(entry, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return { PATH: entry + delimiter + env.PATH };
}
