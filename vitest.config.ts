import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Left to the end, one of these would run alone while the other workers idle. */
const SLOW = ['orderings', 'loop', 'audit-rounds', 'run-limits', 'story'];

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SLOW.includes(basename(moduleId, '.test.ts')));
    return (await super.sort(files)).sort((one, other) => isSlow(other) - isSlow(one));
  }
}

const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // Much of a session is waiting: Codex alone takes two seconds to let go of an MCP server.
    maxWorkers: Math.min(8, 2 * availableParallelism()),
    sequence: { sequencer: SlowFirst },
    projects: [
      // These change nothing in their own process, so they can share it, and one installation to copy.
      { test: { ...patience, name: 'e2e', include: ['test/e2e/*.test.ts'], isolate: false } },
      { test: { ...patience, name: 'unit', include: ['test/unit/*.test.ts'] } },
    ],
  },
});
