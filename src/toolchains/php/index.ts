import { delimiter, join } from 'node:path';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { detect } from './detect.ts';
import { settings, skips } from './settings.ts';

export const php: Toolchain = {
  name: 'php',
  detect,
  files: {
    source: /\.php$/,
    test: /(^|\/)Tests\/.*\.php$|Test\.php$|\.phpt$/,
    setUp: /(^|\/)(composer\.json|phpunit(\.dist)?\.xml(\.dist)?)$/,
  },
  // Composer would end a script after 300 s, whatever the check's own timeout.
  env: () => ({ COMPOSER_PROCESS_TIMEOUT: '0' }),
  probe: {
    env: (folder, { PHP_INI_SCAN_DIR = '' }) => ({
      // An empty entry stands for PHP's own folder.
      PHP_INI_SCAN_DIR: PHP_INI_SCAN_DIR + delimiter + folder,
      LH_PROBE_PHP: join(folder, 'lh_probe.php'),
    }),
  },
  settings,
  skips,
  language: { files: /\.php$/, cases: /Test\.php$/, imports: /^use [\w\\{}, ]+;/gm, importOf: (stem) => stem },
  programs: { launchers: ['composer'], linters: ['phpstan', 'psalm', 'phpcs', 'php-cs-fixer', 'pint'] },
  copy,
};
