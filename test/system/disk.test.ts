import { expect, test } from 'vitest';
import { withDiskState } from '../../src/system/disk.ts';

test.each([
  ['ENOSPC: no space left on device, write', true],
  ['git update-index: fatal: sha1 file write error: No space left on device', true],
  ['git update-index: fatal: Disk quota exceeded', true],
  ['git read-tree: fatal: failed to unpack tree object', false],
])('"%s" is put down to a full disk: %s', (message, isFull) => {
  expect(withDiskState(new Error(message), '.')).toBe(
    isFull ? `The disk is full. Make room, and try again. (${message})` : message,
  );
});
