import { advice } from '../src/system/self.ts';
import { clip, count, lines, listSome, oneLine } from '../src/system/text.ts';

const some = (paths: string[]): string => clip(oneLine(listSome(paths)), 400);

/** `refuse` is for the manager, `notice` for the user. */
export const HALF_RESTORED = {
  refuse: `[lh] A rollback was cut short, so the tree is half restored and no round can start. End your turn, and tell the user to run ${advice('rollback')}.`,
  notice: `[lh] A rollback was cut short, so the tree is half restored. Finish it with ${advice('rollback')}, or take it back with \`--undo\`.`,
} as const;

export const SET_ASIDE = {
  done: (changed: number, spared: string[]) =>
    lines(
      `[lh] \`from: verified\`: the unverified changes to ${count(changed, 'file')} are set aside. That stands even if this spawn fails.`,
      spared.length > 0 && `Left as they are (ignored, too large, or not yours to write): ${some(spared)}`,
    ),
  crosses: (paths: string[]) =>
    `[lh] Spawn refused. \`from: verified\` would take back the user's own edits to ${some(paths)}. Use \`from: current\`, or ask the user to run ${advice('rollback')}.`,
  failed: (problem: string) =>
    `[lh] Spawn refused: \`from: verified\` did not finish. ${clip(oneLine(problem), 400)} Spawn again; if that fails too, end your turn and tell the user.`,
} as const;

/** `dropped` and `regained` are lists of rounds in words, or empty. */
export const rollbackNews = (to: string, dropped: string, regained: string): string =>
  lines(
    `[lh] The user took the tree to ${to}. Files are not as you last saw them: read .lh-state/verified.md before the next round.`,
    dropped && `Rolled back, and no longer verified: ${clip(dropped, 200)}.`,
    regained && `No longer rolled back: ${clip(regained, 200)}.`,
  );
