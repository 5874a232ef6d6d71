import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { probe } from './probe.ts';

export const maven: Toolchain = {
  name: 'maven',
  detect,
  files: { source: /\.(java|kt|scala|groovy)$/, test: /(^|\/)src\/it\//, setUp: /(^|\/)(pom\.xml|mvnw(\.cmd)?)$/ },
  probe,
};
