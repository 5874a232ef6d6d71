import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { probe } from './probe.ts';
import { settings, skips } from './settings.ts';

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
  skips,
  // For Gradle's projects too.
  language: {
    files: /\.(java|kt|scala|groovy)$/,
    cases: /(Tests?|IT|Spec)\.\w+$/,
    imports: /^import [\w.* ]+;?/gm,
    assertion: /\bverify\(|\bshould[A-Z]/,
  },
};
