import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/**
 * The folder that all scratch folders go in; it is removed at exit. It is not the system's temporary folder, because
 * the sandbox lets an agent write there and Codex will not keep its helpers in it.
 */
export function scratchRoot(): string {
  if (!process.env.LH_TEST_SCRATCH) {
    const root = realpathSync(mkdtempSync(join(homedir(), '.lh-test-')));
    process.env.LH_TEST_SCRATCH = root;
    process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  }
  return process.env.LH_TEST_SCRATCH;
}

export function scratch(): string {
  return mkdtempSync(join(scratchRoot(), 't'));
}
