import type { Platform } from '../../system/platform.ts';
import { detect as detectMaven } from '../maven/detect.ts';
import { type FoundCheck, firstIn, type Place, wrapperIn } from '../place.ts';

export const BUILD_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

export function detect(place: Place, platform: Platform): FoundCheck[] {
  const source = firstIn(place.dir, ...BUILD_FILES);
  // A project that offers both builds has one set of tests.
  if (!source || detectMaven(place, platform).length > 0) return [];
  return [{ name: 'gradle', run: `${wrapperIn(place.dir, 'gradlew', platform) ?? 'gradle'} test`, source }];
}
