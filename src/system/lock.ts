import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import lockfile from 'proper-lockfile';

const POLL_MS = 25;

/** Runs `work` while no other process holds `path`. A killed holder's lock is taken over after five seconds. */
export async function withLock<T>(path: string, work: () => T | Promise<T>, patienceMs = 30_000): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const giveUp = Date.now() + patienceMs;
  let lost: Error | undefined;
  const options = { realpath: false, stale: 5000, update: 1000, onCompromised: (error: Error) => (lost = error) };
  for (;;) {
    const release = await lockfile.lock(path, options).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED' || Date.now() > giveUp) throw error;
    });
    if (release) {
      try {
        const result = await work();
        if (lost) throw lost;
        return result;
      } finally {
        if (!lost) await release();
      }
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
