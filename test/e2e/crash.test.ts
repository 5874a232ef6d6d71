import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { crashAndResume, undisturbedMs } from '../support/crash.ts';

describe.skipIf(process.platform !== 'linux')('SIGKILL to Codex and its hooks', () => {
  let whole: number;
  beforeAll(async () => {
    whole = await undisturbedMs();
  });

  const moments = fc.sample(fc.noBias(fc.integer({ min: 15, max: 85 })), { seed: 4, numRuns: 3 });
  test.each(moments)(
    '%i percent into a run loses no round, fakes no PASS, leaves no process, and the run resumes',
    async (percent) => {
      expect(await crashAndResume((whole * percent) / 100)).toMatchObject({
        lostRounds: 0,
        falsePasses: 0,
        strays: [],
        resumed: true,
      });
    },
  );
});
