import { delimiter, join } from 'node:path';
import { type FoundCheck, firstIn, type Place, readManifest } from '../place.ts';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { settings } from './settings.ts';

interface Manifest {
  scripts?: Record<string, unknown>;
  'require-dev'?: Record<string, unknown>;
}

function detect({ dir }: Place): FoundCheck[] {
  const manifest: Manifest = readManifest(dir, 'composer.json');
  if (manifest.scripts?.test) return [{ name: 'composer', run: 'composer test', source: 'composer.json' }];
  const source = firstIn(dir, 'phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist');
  if (!source) return [];
  const needs = manifest['require-dev'] ?? {};
  const name = 'pestphp/pest' in needs ? 'pest' : 'phpunit';
  const isLocal = name === 'pest' || 'phpunit/phpunit' in needs || firstIn(dir, 'vendor/bin/phpunit');
  return [{ name, run: isLocal ? `vendor/bin/${name}` : name, source }];
}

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
  skips: {
    files: /Test\.php$/,
    skip: [/\bfunction (?<title>\w+)(?:(?!\bfunction )[\s\S])*?\bmarkTest(Skipped|Incomplete)\b/],
  },
  language: { files: /\.php$/, cases: /Test\.php$/, imports: /^use [\w\\{}, ]+;/gm, importOf: (stem) => stem },
  programs: { launchers: ['composer'], linters: ['phpstan', 'psalm', 'phpcs', 'php-cs-fixer', 'pint'] },
  copy,
};
