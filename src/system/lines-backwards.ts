import { closeSync, fstatSync, openSync } from 'node:fs';
import { ifPresent, readRange } from './files.ts';

const CHUNK = 256 * 1024;

/** A file's lines from the last to the first. Transcripts grow large, and what we need is near the end. */
export function* linesBackwards(path: string): Generator<string> {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return;
  try {
    let rest: Buffer = Buffer.alloc(0);
    for (let end = fstatSync(fd).size; end > 0; end -= CHUNK) {
      const start = Math.max(0, end - CHUNK);
      rest = Buffer.concat([readRange(fd, start, end - start), rest]);
      for (let cut = rest.lastIndexOf(10); cut >= 0; cut = rest.lastIndexOf(10)) {
        yield rest.toString('utf8', cut + 1);
        rest = rest.subarray(0, cut);
      }
    }
    yield rest.toString();
  } finally {
    closeSync(fd);
  }
}
