import { delimiter, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { programIn } from '../../system/search-path.ts';
import { quote } from '../../system/shell-text/quote.ts';

/** Only a program that a command would find gets a stand-in, so that `command -v` tells the truth. */
export const isInstalled = (program: string): boolean =>
  programIn((commandEnv().PATH ?? '').split(delimiter), program) !== undefined;

/** Has the toolchain's `probe/stand-in.main.ts` run in place of these programs. */
export function standInsFor(...programs: string[]): (folder: string) => Record<string, string> {
  return (folder) => {
    const start = [process.execPath, join(folder, 'stand-in.cjs')].map(quote).join(' ');
    const present = programs.filter(isInstalled);
    return Object.fromEntries(present.map((program) => [program, `exec ${start} ${program} "$@"`]));
  };
}
