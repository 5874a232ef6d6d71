// A developer's machine skips the tests whose programs it lacks. CI installs them all, so there a skip is a fault.
import type { TestCase, Vitest } from 'vitest/node';

/** The suites that Linux cannot run, by their titles. The other jobs of .github/workflows/ci.yml run them. */
const FOR_OTHER_PLATFORMS = ['powershell', 'on a disk that folds case'];

const isForOtherPlatform = ({ fullName }: TestCase): boolean =>
  fullName.split(' > ').some((title) => FOR_OTHER_PLATFORMS.includes(title));

/** Fails a run of Linux's CI that skipped a test, however the test came to be skipped. */
export function refuseSkipsInCi({ config, state, logger }: Vitest): void {
  // Vitest calls the tests that `-t` leaves out skipped too.
  if (process.env.CI !== 'true' || process.platform !== 'linux' || config.testNamePattern) return;
  const skipped = state
    .getTestModules()
    .flatMap((module) => [...module.children.allTests('skipped')])
    .filter((test) => !isForOtherPlatform(test));
  if (skipped.length === 0) return;
  process.exitCode = 1;
  logger.error(
    [
      'CI may skip no test, and skipped these:',
      ...skipped.map(({ module, fullName }) => `  ${module.relativeModuleId} > ${fullName}`),
      'Install what they need in .ci/install, or name a suite for another platform in test/support/skips.ts.',
    ].join('\n'),
  );
}
