import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Much of a session is waiting: Codex alone takes two seconds to let go of an MCP server.
    maxWorkers: Math.min(8, 2 * availableParallelism()),
  },
});
