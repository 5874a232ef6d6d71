import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ifPresent, writeAtomic } from '../../../src/system/files.ts';
import type { Fixture } from '../fixture.ts';

/** What the hooks have warned the user of since the last call. */
export function takeWarnings({ dir }: Fixture): string {
  const file = join(dir, 'tripwire/warnings');
  const text = ifPresent(() => readFileSync(file, 'utf8')) ?? '';
  rmSync(file, { force: true });
  return text;
}

/** The other end of `steps.cjs`. */
export class Tripwire {
  private readonly folder: string;
  readonly env: Record<string, string>;

  constructor({ dir }: Fixture) {
    this.folder = join(dir, 'tripwire');
    mkdirSync(this.folder);
    writeFileSync(join(this.folder, 'steps'), '');
    const preload = fileURLToPath(new URL('steps.cjs', import.meta.url));
    this.env = { LH_STEPS: this.folder, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  }

  get steps(): number {
    return statSync(join(this.folder, 'steps')).size;
  }

  /** Holds the process that takes the step, and gives its id; or nothing, if `ended` comes first. */
  async after(steps: number, ended: Promise<unknown>): Promise<number | undefined> {
    writeAtomic(join(this.folder, 'due'), String(this.steps + steps));
    for (let isOver = false; !isOver; isOver = await Promise.race([ended.then(() => true), sleep(25, false)])) {
      const pid = ifPresent(() => readlinkSync(join(this.folder, 'reached')));
      if (pid) return Number(pid);
    }
    this.release();
    return undefined;
  }

  release(): void {
    for (const name of ['due', 'reached']) rmSync(join(this.folder, name), { force: true });
  }
}
