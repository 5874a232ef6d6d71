import { hasTestScript, packageManager } from '../node/detect.ts';
import { type FoundCheck, filesBelow, firstIn, type Place, read } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';

function detect(place: Place): FoundCheck[] {
  const { dir } = place;
  const usesBun = firstIn(dir, 'bunfig.toml') || (firstIn(dir, 'package.json') && packageManager(place) === 'bun');
  if (!usesBun || hasTestScript(place)) return [];
  // Bun may only install the packages, with the tests written for another runner.
  const files = filesBelow(dir, /[._](test|spec)\.[cm]?[jt]sx?$/, 4).slice(0, 50);
  const source = files.find((path) => /['"]bun:test['"]/.test(read(dir, path) ?? ''));
  return source ? [{ name: 'bun', run: 'bun test', source }] : [];
}

export const bun: Toolchain = {
  name: 'bun',
  detect,
  files: { setUp: /(^|\/)(bunfig\.toml|bun\.lockb)$/ },
  probe: { standIns: standInsFor('bun') },
};
