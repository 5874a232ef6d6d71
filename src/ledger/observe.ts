// What a finished call adds to the files that a thread has seen.
import type { Stats } from 'node:fs';
import type { ToolCall } from '../hosts/events.ts';
import type { Delivered } from '../hosts/host.ts';
import { PATCHER } from './authorship.ts';
import { placeOf, realPath, sameStamp, statOf } from './disk.ts';
import type { SeenFiles } from './files.ts';
import { afterRead, afterRewrite } from './knowledge.ts';
import { findPrintouts, Printout } from './printout.ts';
import type { Read } from './reads.ts';

/** Paths as a call names them, with their stamps from before it ran. */
export type Stamps = Map<string, Stats | undefined>;

export const stampsOf = (paths: string[]): Stamps => new Map(paths.map((path) => [path, statOf(path)]));

export interface Reading {
  reads: Read[];
  call: Pick<ToolCall, 'output' | 'cutOutput'>;
  before: Stamps;
  /** The output is taken for the files' text only if it holds nothing else. */
  strict: boolean;
  /** Asks for proof that the model gets the output. Left out when that would not show that the reads ran. */
  receipt?: () => Delivered | undefined;
}

export function observeReads(files: SeenFiles, { reads, call, before, strict, receipt }: Reading): void {
  const found = reads.flatMap((read) => {
    const path = realPath(read.path);
    const known = path && files.reload(path);
    // If the file changed while the command ran, nobody can say which version it printed.
    if (!known || !before.has(read.path) || !sameStamp(before.get(read.path), known.file.stats)) return [];
    return [{ path, known, printout: new Printout(read, known.file) }];
  });
  const printouts = found.map(({ printout }) => printout);
  const { whole, exact } = findPrintouts(printouts, call.output);
  const complete = found.length === reads.length;
  if (strict && !(exact && complete)) return;
  const proof = complete && whole.every(Boolean) ? receipt?.() : undefined;
  for (const [at, { path, known, printout }] of found.entries()) {
    const ranges = whole[at] ? printout.ranges : printout.leftIn(call.cutOutput);
    const copy = proof && { ranges, numbered: printout.read.numbered, receipt: proof };
    if (ranges.length > 0) files.keep(path, afterRead(files.known.get(path) ?? known, ranges, copy));
  }
}

/** Takes in a patch that has been applied. The model knows all of a file that it has just made. */
export function observePatch(files: SeenFiles, paths: string[], added: string[]): void {
  for (const named of paths) {
    const path = placeOf(named);
    if (!files.mayRead(path)) continue;
    files.noteChange(path);
    const known = files.known.has(path) || added.includes(named) ? files.reload(path, PATCHER) : undefined;
    if (!known?.file.count) continue;
    files.keep(path, added.includes(named) ? afterRewrite(known) : known);
  }
}

/** Takes in a command that may have modified some of the files that it names, or given the whole of a new one. */
export function observeTargets(files: SeenFiles, targets: string[], before: Stamps): void {
  for (const named of targets.filter((target) => before.has(target))) {
    const [earlier, now] = [before.get(named), statOf(named)];
    const path = placeOf(named);
    if (!(now ?? earlier)?.isFile() || sameStamp(earlier, now) || !files.mayRead(path)) continue;
    files.noteChange(path);
    const author = files.known.has(path) ? undefined : files.authorOf(path);
    const made = author && files.reload(path);
    if (made && author.gaveAll(made.file)) files.keep(path, afterRewrite(made));
  }
}
