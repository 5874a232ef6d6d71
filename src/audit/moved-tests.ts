import { posix } from 'node:path';
import { quote } from '../system/shell-text/quote.ts';
import type { Moves } from './judge/follow.ts';
import { isTestFile } from './judge/test-files.ts';

/** A word of a command: its quote, the path in it, and what a `::` selects there. */
const WORD = /(?<=^|[\s=])(['"]?)((?:(?<=['"])[^'"\n:]|[^\s'";&|:=])+)((?:::[^\s'"]+)?)\1(?=$|[\s;&|)])/g;

/** The command with the new names of its test files. Null if all that it names are gone. */
export function afterMoves(command: string, dir: string, moves: Moves): string | null {
  let [dropped, left] = [false, false];
  const moved = command.replace(WORD, (word, _quote: string, name: string, selector: string) => {
    // After a `cd`, or for one package of a workspace, the name is the end of the path.
    const tail = posix.normalize(name);
    const exact = posix.join(dir, name);
    const from = moves.has(exact)
      ? exact
      : [...moves.keys()].find((path) => isTestFile(tail) && path.endsWith(`/${tail}`));
    const to = from && moves.get(from);
    dropped ||= to === null;
    left ||= to === undefined ? isTestFile(tail) : to !== null;
    if (!from || !to) return to === null ? '' : word;
    const folder = from === exact ? dir : from.slice(0, -tail.length);
    const renamed = posix.relative(`/${folder}`, `/${to}`) + selector;
    return /^[\w./:-]+$/.test(renamed) ? renamed : quote(renamed);
  });
  return dropped && !left ? null : moved;
}
