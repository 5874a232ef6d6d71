import { detect as detectMaven } from '../maven/detect.ts';
import { type FoundCheck, firstIn, type Place, wrapperIn } from '../place.ts';

export const BUILD_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

export function detect(place: Place): FoundCheck[] {
  const source = firstIn(place.dir, ...BUILD_FILES);
  // A project that offers both builds has one set of tests.
  if (!source || detectMaven(place).length > 0) return [];
  return [{ name: 'gradle', run: `${wrapperIn(place.dir, 'gradlew') ?? 'gradle'} test`, source }];
}
