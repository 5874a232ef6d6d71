import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import type { Platform } from '../system/platform.ts';
import { TOOLCHAINS } from './list.ts';
import { make } from './make/index.ts';
import { type FoundCheck, filesIn, firstIn, foldersIn, type Place, read, typed } from './place.ts';

const ASIDE = /^(docs?|examples?|samples?|demos?|templates?|fixtures|testdata|bench(es|marks?)?|scripts|tmp)$/i;
/** More than this is a collection of projects, among which only the user can choose. */
const MAX_PARTS = 8;

const hasTests = (checks: FoundCheck[]): boolean => checks.some(({ lints }) => !lints);

function checksIn(place: Place, platform: Platform): FoundCheck[] {
  const found = TOOLCHAINS.filter((one) => one !== make).flatMap(({ detect }) => detect?.(place, platform) ?? []);
  // Beside a known runner, `make test` most often runs the same tests again, and without per-test results.
  return hasTests(found) ? found : [...(make.detect?.(place, platform) ?? []), ...found];
}

/** Folders such as `frontend` and `backend`: each has a manifest of its own, and belongs to this repository. */
function partsOf(dir: string): string[] {
  const ignored = (read(dir, '.gitignore') ?? '').split('\n').map((line) => line.trim().replace(/^\/|\/$/g, ''));
  const isManifest = (name: string) => TOOLCHAINS.some(({ files }) => files?.setUp?.test(name));
  return foldersIn(dir)
    .filter((name) => !ASIDE.test(name) && !ignored.includes(name))
    .filter((name) => filesIn(join(dir, name)).some(isManifest) && !firstIn(join(dir, name), '.git', 'CMakeCache.txt'));
}

/** The checks that the project in `dir` seems to have. Nothing is run to find them. */
export function detectChecks(dir: string, top: string, platform = process.platform): FoundCheck[] {
  const own = checksIn({ dir, top }, platform);
  if (hasTests(own)) return own;
  const parts = partsOf(dir)
    .map((part) =>
      checksIn({ dir: join(dir, part), top }, platform)
        // A linter at the top reads the folders below it too.
        .filter(({ name }) => !own.some((check) => check.name === name))
        .map((check) => ({
          ...check,
          name: `${part}-${check.name}`,
          run: `cd ${typed(part)} && ${check.run}`,
          source: `${part}/${check.source}`,
        })),
    )
    .filter((checks) => checks.length > 0);
  return parts.length > MAX_PARTS ? own : [...parts.flat(), ...own];
}

/** The commands that may build the project in `dir`. A manifest that does not parse has none to give. */
export const detectBuilds = (dir: string, top: string): string[] =>
  TOOLCHAINS.flatMap(({ builds }) => attempt(() => builds?.({ dir, top })) ?? []);
