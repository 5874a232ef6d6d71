// Agents that have no sandbox of their own get a state folder in place of their folders in the user's home.
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, InputError } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';
import { findProgram } from '../../system/search-path.ts';

const MAX_SCRIPT_BYTES = 1024 * 1024;

/** Shows some of what `from` holds in the new folder `to`. The sandbox lets nothing be written through the links. */
export function linkInto(to: string, from: string, isWanted: (name: string) => boolean): void {
  mkdirSync(to, { recursive: true });
  for (const name of (attempt(() => readdirSync(from)) ?? []).filter(isWanted)) {
    symlinkSync(join(from, name), join(to, name));
  }
}

/**
 * The words that start a program. Neither it nor its interpreter is one in the repository, where an executor could
 * replace its own reviewer.
 */
export function requireProgram(name: string, install: string): string[] {
  const program = findProgram(name);
  if (!program)
    throw new InputError(
      `\`${name}\` was not found on the PATH outside the repository. Install it with \`${install}\`.`,
    );
  const [, interpreter] =
    /^#!\/usr\/bin\/env (\w+)\n/.exec(attempt(() => readText(program, MAX_SCRIPT_BYTES)) ?? '') ?? [];
  return interpreter ? [findProgram(interpreter) ?? interpreter, program] : [program];
}
