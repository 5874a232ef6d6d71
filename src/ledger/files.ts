import { lstatSync } from 'node:fs';
import { attempt } from '../system/errors.ts';
import { Recent } from '../system/recent.ts';
import type { Author } from './authorship.ts';
import { afterChange, afterRewrite, type Knowledge, unread } from './knowledge.ts';
import { TextFile } from './text-file.ts';

const MAX_FILES = 200;
const MAX_BYTES = 24 * 1024 * 1024;
const MAX_CHANGES = 12;

/** Does not follow a link, which may lead where the model cannot look. */
const isThere = (path: string): boolean => attempt(() => lstatSync(path)) !== undefined;

/** The files that a thread has seen, by real path, kept in step with the disk. The longest unused are forgotten. */
export class SeenFiles {
  readonly known = new Recent<string, Knowledge>(MAX_FILES);
  /** The latest files to change. */
  readonly changes = new Recent<string, true>(MAX_CHANGES);
  /** Files that can no longer be followed, and that the model has not been told of. */
  readonly lost = new Recent<string, 'removed' | 'replaced'>(MAX_FILES);
  /** Goes up with every change that is noticed. */
  revision = 0;

  constructor(
    readonly mayRead: (path: string) => boolean,
    /** The thread's running commands that may be writing the file. */
    readonly authorOf: (path: string) => Author | undefined,
  ) {}

  /** Reads the file whatever its stamp says, and takes in any change. */
  reload(path: string, patcher?: Author): Knowledge | undefined {
    const known = this.known.get(path);
    const file = this.mayRead(path) ? TextFile.load(path, known?.file) : undefined;
    if (!known) return file && unread(file);
    if (file && file.bytes === known.file.bytes) return Object.assign(known, { file });
    if (this.mayRead(path)) this.noteChange(path);
    const author = patcher ?? this.authorOf(path);
    const own = author?.gaveAll(file);
    if (file?.count) {
      const changed = afterChange(known, file, author);
      return Object.assign(known, own ? afterRewrite(changed) : changed);
    }
    this.known.delete(path);
    if (this.mayRead(path) && !own) this.lost.set(path, isThere(path) ? 'replaced' : 'removed');
    return file && unread(file);
  }

  /** Looks at every file's stamp, and reads those that may have changed. */
  sweep(except: string[] = []): void {
    const { revision } = this;
    for (const [path, { file }] of this.known) if (!except.includes(path) && !file.isCurrentAt(path)) this.reload(path);
    if (this.revision !== revision) this.trim();
  }

  noteChange(path: string): void {
    this.changes.set(path, true);
    this.revision++;
  }

  keep(path: string, known: Knowledge): void {
    this.lost.delete(path);
    this.known.set(path, known);
    this.trim();
  }

  private trim(): void {
    let weight = 0;
    for (const { file } of this.known.values()) weight += file.weight;
    for (const [path, { file }] of this.known) {
      if (weight <= MAX_BYTES) break;
      weight -= file.weight;
      this.known.delete(path);
    }
  }
}
