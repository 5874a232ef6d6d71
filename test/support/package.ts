// The package as a user gets it.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from './fixture.ts';
import { scratch } from './scratch.ts';

/** The project's own files in a folder of their own, as a fresh clone has them. */
export async function freshCopy(): Promise<string> {
  const copy = scratch();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE_ROOT,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, file), join(copy, file));
  }
  return copy;
}

export async function packedTarball(): Promise<string> {
  const cwd = await freshCopy();
  cpSync(join(PACKAGE_ROOT, 'dist'), join(cwd, 'dist'), { recursive: true });
  // dist is built already, and `prepare` would need node_modules.
  await execa('npm', ['pkg', 'delete', 'scripts.prepare'], { cwd });
  return join(cwd, (await execa('npm', ['pack', '--silent'], { cwd })).stdout);
}
