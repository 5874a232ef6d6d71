// Turborepo and `env -i` clear the environment, and all but always keep the PATH. So a command that reports has one more
// entry on its PATH, which holds the kit's own variables. A runner's probe takes it off before any test runs.
import { readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { attempt } from '../../system/errors.ts';

const NAME = 'lh-probe';

export const entryFor = (reports: string): string => join(reports, NAME);

export const variablesIn = (entry: string): string => join(entry, 'variables.json');

/** Runs in the sandbox. Sets those of the kit's variables that are gone, and gives the folder for reports, if any. */
export function restoreVariables(): string {
  const entry = process.env.PATH?.split(delimiter).find((folder) => basename(folder) === NAME);
  const variables = entry && attempt(() => JSON.parse(readFileSync(variablesIn(entry), 'utf8')));
  for (const [name, value] of Object.entries<string>(variables || {})) process.env[name] ??= value;
  return process.env.LH_PROBE_FOLDER ?? '';
}
