import { readdirSync } from 'node:fs';
import { type FoundCheck, type Place, read } from '../place.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

/** The first of these targets that the project's Makefile has. */
function targetAmong({ dir }: Place, wanted: string[]): FoundCheck[] {
  const names = readdirSync(dir);
  const source = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => names.includes(name));
  if (!source) return [];
  const rules = [...(read(dir, source) ?? '').matchAll(/^([^\s:#=][^:#=\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, heads = '']) => heads.split(/\s+/));
  const target = wanted.find((name) => targets.includes(name));
  return target ? [{ name: 'make', run: `make ${target}`, source }] : [];
}

export const make: Toolchain = {
  name: 'make',
  detect: (place) => targetAmong(place, ['test', 'check']),
  builds: (place) => targetAmong(place, ['build', 'all']).map(({ run }) => run),
  files: { setUp: /(^|\/)(GNUm|[Mm])akefile$/ },
  settings,
  programs: { launchers: ['make'] },
  wording: { noise: [/^make(\[\d+\])?: (\*\*\*|Entering|Leaving)/] },
};
