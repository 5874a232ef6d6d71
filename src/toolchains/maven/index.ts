import { join } from 'node:path';
import type { Platform } from '../../system/platform.ts';
import { brokenBy } from '../formats/report.ts';
import { type FoundCheck, firstIn, foldersIn, type Place, wrapperIn } from '../place.ts';
import { joined } from '../probes/variables.ts';
import type { Probe, Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

export function detect({ dir }: Place, platform: Platform): FoundCheck[] {
  const wrapper = wrapperIn(dir, 'mvnw', platform);
  // Beside Gradle's wrapper alone, a POM is there to be published.
  if (!firstIn(dir, 'pom.xml') || (!wrapper && firstIn(dir, 'gradlew'))) return [];
  return [{ name: 'maven', run: `${wrapper ?? 'mvn'} -B --fail-at-end test`, source: 'pom.xml' }];
}

/** A module may sit in a folder with no POM. What lies in `src` or `target` is a build that some test runs. */
function modulesIn(dir: string, patience: number): string[] {
  const isModule = firstIn(dir, 'pom.xml') !== undefined;
  const left = isModule ? 3 : patience - 1;
  const below = left > 0 ? foldersIn(dir).filter((name) => name !== 'src') : [];
  return [...(isModule ? [dir] : []), ...below.flatMap((name) => modulesIn(join(dir, name), left))];
}

const probe: Probe = {
  // The build cache would restore reports without running a test.
  env: (_folder, { MAVEN_OPTS }) => ({ MAVEN_OPTS: joined(' ', MAVEN_OPTS, '-Dmaven.build.cache.enabled=false') }),
  // Surefire takes the folder for its reports from the POM alone, so they are read where it leaves them.
  reportFolders: ({ dir, top }) =>
    [...new Set([...modulesIn(dir, 2), ...(dir === top ? [] : modulesIn(top, 1))])].flatMap((module) =>
      ['surefire-reports', 'failsafe-reports'].map((name) => join(module, 'target', name)),
    ),
  unreported: (output) => ({
    tests: [
      ...brokenBy(
        /^\[ERROR\] Failed to execute goal (?!\S*(?:surefire|failsafe)).*?on project (?<name>[^\s:]+): .*(\n(?!.*Failed to execute).*){0,5}/gm,
        output,
      ),
      ...brokenBy(/^\[INFO\] (?<name>\S.*?) \.* ?SKIPPED$/gm, output),
    ],
    whole: !/^\[ERROR\] .*(The forked VM terminated|There was (an error|a timeout).* in the fork)/m.test(output),
  }),
};

export const maven: Toolchain = {
  name: 'maven',
  detect,
  files: {
    source: /\.(java|kt|scala|groovy)$/,
    test: /(^|\/)src\/it\/(java|kotlin|groovy|resources)\//,
    setUp: /(^|\/)(pom\.xml|mvnw(\.cmd)?)$/,
  },
  probe,
  settings,
  skips: {
    files: /\.(java|kt)$/,
    skip: [/@(Disabled|Ignore)\b[^{]*?\b(void|fun) (?<title>\w+)\(/],
  },
  // For Gradle's projects too.
  language: {
    files: /\.(java|kt|scala|groovy)$/,
    cases: /(Tests?|IT|Spec)\.\w+$/,
    imports: /^import [\w.* ]+;?/gm,
    assertion: /\bverify\(|\bshould[A-Z]/,
  },
};
