// Copies what a command left in $LH_ARTIFACTS. Sandboxed code wrote it, and we are not confined.
import { type Dirent, mkdirSync, opendirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ARTIFACT_LIMITS, type Artifacts } from '../../journal/artifacts.ts';
import { ifPresent, insideFolder } from '../../system/files.ts';
import { readPlainFile } from '../../system/plain-file.ts';
import { oneLine } from '../../system/text.ts';
import { ArtifactFolder } from './artifact-folder.ts';

const FOLDER = 'artifacts';
/** No more entries are looked at, however many a command has made. */
const MAX_ENTRIES = 5000;

/** Makes the folder that $LH_ARTIFACTS names, in a command's temporary folder. */
export function offerArtifacts(temporary: string): string {
  insideFolder(temporary, () => mkdirSync(FOLDER));
  return join(temporary, FOLDER);
}

/** A name that is not UTF-8 is read with U+FFFD in it. */
const isOdd = (name: string) => name.length > ARTIFACT_LIMITS.name || name !== oneLine(name) || /[\t\ufffd]/.test(name);

/** What a test runner that walks into `.git` would run, as Node 20's `node --test` does. */
const TEST_FILE = /((^|\/)(test|__tests__)\/.*|(^|[/._-])(test|spec)(-[^/]*)?)\.[cm]?[jt]sx?$/;

const keptName = (name: string): string => (TEST_FILE.test(name) ? `${name}.txt` : name);

function firstEntries(limit: number): Dirent[] {
  const folder = opendirSync('.');
  const entries: Dirent[] = [];
  try {
    for (let entry = folder.readSync(); entry && entries.push(entry) < limit; entry = folder.readSync());
  } finally {
    folder.closeSync();
  }
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Keeps the files of `source` beside the command's log. Undefined if it left none. */
export function keepArtifacts(source: string, logs: string, log: string): Artifacts | undefined {
  const kept = new ArtifactFolder(logs, log.replace(/\.log$/, ''));
  let left = MAX_ENTRIES;
  const copy = (below: string, depth: number) => {
    const entries = firstEntries(left);
    left -= entries.length;
    if (left === 0) kept.leaveOut(posix.join(below, '…'), 'too-many');
    for (const entry of entries) {
      const name = posix.join(below, entry.name);
      if (isOdd(name)) kept.leaveOut(name, 'odd-name');
      else if (!entry.isDirectory()) kept.add(keptName(name), () => readPlainFile(entry.name, kept.room));
      else if (depth === ARTIFACT_LIMITS.depth) kept.leaveOut(name, 'too-deep');
      else if (left === 0) kept.leaveOut(name, 'too-many');
      else visit(name, depth + 1);
    }
  };
  const visit = (below: string, depth: number) => {
    try {
      ifPresent(() => insideFolder(join(source, below), () => copy(below, depth)));
    } catch {
      // The command has locked the folder, or swapped it for a link.
      kept.leaveOut(below || '$LH_ARTIFACTS', 'not-copied');
    }
  };
  visit('', 0);
  return kept.record();
}
