import { type FoundCheck, firstIn, type Place, readManifest } from '../place.ts';

interface Manifest {
  scripts?: Record<string, unknown>;
  'require-dev'?: Record<string, unknown>;
}

export function detect({ dir }: Place): FoundCheck[] {
  const manifest: Manifest = readManifest(dir, 'composer.json');
  if (manifest.scripts?.test) return [{ name: 'composer', run: 'composer test', source: 'composer.json' }];
  const source = firstIn(dir, 'phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist');
  if (!source) return [];
  const needs = manifest['require-dev'] ?? {};
  const name = 'pestphp/pest' in needs ? 'pest' : 'phpunit';
  const isLocal = name === 'pest' || 'phpunit/phpunit' in needs || firstIn(dir, 'vendor/bin/phpunit');
  return [{ name, run: isLocal ? `vendor/bin/${name}` : name, source }];
}
