import { writeSync } from 'node:fs';

/** Writes past Node's streams, which drop what they write to a pipe when the sandbox restricts the network. */
export function printTo(fd: number, data: string | Uint8Array): void {
  const bytes = Buffer.from(data);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(fd, bytes, at);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
    }
  }
}
