import { closeSync, fstatSync, openSync } from 'node:fs';
import { ifPresent, readRange } from './files.ts';

/** Follows a file that another process appends to. Each call gives the lines completed since the last. */
export function tailLines(path: string): () => string[] {
  let offset = 0;
  return () => {
    const fd = ifPresent(() => openSync(path, 'r'));
    if (fd === undefined) return [];
    try {
      const { size } = fstatSync(fd);
      // A log that has been rotated starts again.
      if (size < offset) offset = 0;
      const added = readRange(fd, offset, size - offset);
      const whole = added.lastIndexOf(10) + 1;
      offset += whole;
      return added.toString('utf8', 0, whole).split('\n').filter(Boolean);
    } finally {
      closeSync(fd);
    }
  };
}
