import { TOOLCHAINS } from './list.ts';
import { make } from './make/index.ts';
import type { FoundCheck } from './place.ts';

export type { FoundCheck };

/** The checks that the project in `dir` seems to have. Nothing is run to find them. */
export function detectChecks(dir: string, top: string): FoundCheck[] {
  const place = { dir, top };
  const found = TOOLCHAINS.filter((one) => one !== make).flatMap(({ detect }) => detect?.(place) ?? []);
  // Beside a known runner, `make test` most often runs the same tests again, and without per-test results.
  const hasTests = found.some(({ name }) => name !== 'typecheck' && name !== 'lint');
  return hasTests ? found : [...(make.detect?.(place) ?? []), ...found];
}
