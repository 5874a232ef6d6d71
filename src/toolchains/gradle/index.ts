import { homedir } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import type { Platform } from '../../system/platform.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { brokenBy } from '../formats/report.ts';
import { detect as detectMaven } from '../maven/index.ts';
import { type FoundCheck, firstIn, foldersIn, type Place, upwards, wrapperIn } from '../place.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

const BUILD_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

function detect(place: Place, platform: Platform): FoundCheck[] {
  const source = firstIn(place.dir, ...BUILD_FILES);
  // A project that offers both builds has one set of tests.
  if (!source || detectMaven(place, platform).length > 0) return [];
  return [{ name: 'gradle', run: `${wrapperIn(place.dir, 'gradlew', platform) ?? 'gradle'} test`, source }];
}

const isInUse = (place: Place): boolean =>
  [...upwards(place), ...foldersIn(place.dir).map((name) => join(place.dir, name))].some((dir) =>
    firstIn(dir, ...BUILD_FILES),
  );

const usersHome = (): string => commandEnv().GRADLE_USER_HOME || join(homedir(), '.gradle');

export const gradle: Toolchain = {
  name: 'gradle',
  detect,
  files: {
    test: /(^|\/)src\/(\w+Test|testFixtures)\/(java|kotlin|groovy|resources)\//,
    setUp: /\.gradle(\.kts)?$|(^|\/)(gradlew(\.bat)?|gradle(-wrapper)?\.properties|libs\.versions\.toml)$/,
  },
  // Gradle does not start without a home to write in.
  prelude(folder, cache, place) {
    if (!isInUse(place)) return undefined;
    const argv = [process.execPath, join(folder, 'share.cjs'), usersHome(), join(cache, 'gradle')];
    return `eval "$(${argv.map(quote).join(' ')})"`;
  },
  downloads: {
    program: 'gradle',
    neededFor: BUILD_FILES,
    onlyIfNeeded: true,
    forExecutor: ({ writable, share }) => [share(usersHome(), join(writable, 'gradle'))],
  },
  probe: {
    unreported: (output) => ({
      tests: brokenBy(/^Execution failed for task '(?<name>[^']+)'.*\n(?!> There were failing tests).*/gm, output),
      whole: true,
    }),
  },
  settings,
};
