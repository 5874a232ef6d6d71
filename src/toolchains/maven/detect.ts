import type { Platform } from '../../system/platform.ts';
import { type FoundCheck, firstIn, type Place, wrapperIn } from '../place.ts';

export function detect({ dir }: Place, platform: Platform): FoundCheck[] {
  const wrapper = wrapperIn(dir, 'mvnw', platform);
  // Beside Gradle's wrapper alone, a POM is there to be published.
  if (!firstIn(dir, 'pom.xml') || (!wrapper && firstIn(dir, 'gradlew'))) return [];
  return [{ name: 'maven', run: `${wrapper ?? 'mvn'} -B --fail-at-end test`, source: 'pom.xml' }];
}
