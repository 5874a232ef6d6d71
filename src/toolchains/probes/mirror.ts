// For a tool that reads one cache only: what the user's own holds is linked into the one that an executor can write.
// This runs in the sandbox. No hook may do it, since an agent can write in that folder.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { quote } from '../../system/shell-text/quote.ts';

type Share = (from: string, to: string) => void;

/** Prints a line for the calling shell to evaluate. */
export function printExport(name: string, value: string): void {
  fs.writeSync(1, `export ${name}=${quote(value)}\n`);
}

export const link: Share = (from, to) => {
  if (fs.existsSync(to)) return;
  // A link is left dangling when the user clears their cache.
  attempt(() => fs.unlinkSync(to));
  attempt(() => {
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.symlinkSync(from, to);
  });
};

export const copyNewer: Share = (from, to) => {
  if (fs.statSync(from).mtimeMs <= (fs.statSync(to, { throwIfNoEntry: false })?.mtimeMs ?? 0)) return;
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.copyFileSync(from, to);
  fs.chmodSync(to, 0o644);
};

/** Shares each file, and each folder at `depth` as a whole. What cannot be shared is downloaded again. */
export function mirror(from: string, to: string, share: Share, depth = Infinity): void {
  for (const entry of attempt(() => fs.readdirSync(from, { withFileTypes: true })) ?? []) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && depth > 1) mirror(source, target, share, depth - 1);
    else attempt(() => share(source, target));
  }
}
