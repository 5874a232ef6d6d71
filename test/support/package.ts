// The package as a user gets it.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import manifest from '../../package.json' with { type: 'json' };
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';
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

/** Installs a tarball outside the repository, and makes it the kit that `project` runs. */
export async function installTarball(project: Fixture, tarball: string): Promise<void> {
  const tools = join(project.dir, 'tools');
  const { exitCode, stderr } = await project.exec(['npm', 'install', '--offline', '--prefix', tools, tarball], {
    cwd: project.dir,
  });
  if (exitCode !== 0) throw new Error(`npm could not install ${tarball}:\n${stderr}`);
  project.cli = [join(tools, 'node_modules/.bin', manifest.name)];
}
