import { type FoundCheck, type Place, read } from '../place.ts';

export function detect({ dir }: Place): FoundCheck[] {
  const manifest = read(dir, 'Cargo.toml');
  if (manifest === undefined) return [];
  const workspace = /^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : '';
  return [{ name: 'cargo', run: `cargo test${workspace}`, source: 'Cargo.toml' }];
}
