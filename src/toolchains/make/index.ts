import { readdirSync } from 'node:fs';
import { type FoundCheck, type Place, read } from '../place.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

function detect({ dir }: Place): FoundCheck[] {
  const names = readdirSync(dir);
  const source = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => names.includes(name));
  if (!source) return [];
  const rules = [...(read(dir, source) ?? '').matchAll(/^([^\s:#=][^:#=\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, heads = '']) => heads.split(/\s+/));
  const target = ['test', 'check'].find((name) => targets.includes(name));
  return target ? [{ name: 'make', run: `make ${target}`, source }] : [];
}

export const make: Toolchain = {
  name: 'make',
  detect,
  files: { setUp: /(^|\/)(GNUm|[Mm])akefile$/ },
  settings,
  programs: { launchers: ['make'] },
  wording: { noise: [/^make(\[\d+\])?: (\*\*\*|Entering|Leaving)/] },
};
