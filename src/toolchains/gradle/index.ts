import { homedir } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { brokenBy } from '../formats/report.ts';
import { firstIn, foldersIn, type Place, upwards } from '../place.ts';
import type { Toolchain } from '../toolchain.ts';
import { BUILD_FILES, detect } from './detect.ts';
import { settings } from './settings.ts';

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
