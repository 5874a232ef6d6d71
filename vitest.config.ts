import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Left to the end, one of these would run alone while the other workers idle. */
const LONGEST = ['whole-runs.slow', 'rounds.slow', 'builds.slow', 'run-agents', 'copies.slow', 'crash', 'run'];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONGEST.includes(basename(moduleId, '.test.ts')));
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}

const SLOW = ['test/**/*.slow.test.ts', 'test/e2e/*.test.ts'];
/** These run the auditor in their own process, which takes on a fixture's environment. */
const AUDITOR = ['test/{audit,toolchains}/**/*.slow.test.ts'];

const common = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // Much of a session is waiting: Codex alone takes two seconds to let go of an MCP server.
    maxWorkers: Math.min(8, 2 * availableParallelism()),
    sequence: { sequencer: LongestFirst },
    projects: [
      { test: { ...common, name: 'auditor', include: AUDITOR } },
      // The rest share their processes, and so their imports and one installation to copy.
      { test: { ...common, name: 'slow', include: SLOW, exclude: AUDITOR, isolate: false } },
      { test: { ...common, name: 'quick', include: ['test/**/*.test.ts'], exclude: SLOW, isolate: false } },
    ],
  },
});
