// The current LTS line of Node and the current major versions of the Node tools, which `.ci/run` installs.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';
import { scratch } from './scratch.ts';

/** Holds the packages of `.ci/current/package.json`. */
export const CURRENT_MODULES = join(PACKAGE_ROOT, '.ci/current/node_modules');

export const LTS_NODE = join(PACKAGE_ROOT, '.ci/tools/node-26/bin/node');

export const hasCurrent = existsSync(CURRENT_MODULES) && existsSync(LTS_NODE);

/** A folder with this `node` and the programs of these packages, such as `pnpm-11`. */
function programsOf(node: string, packages: string[]): string {
  const folder = scratch();
  symlinkSync(node, join(folder, 'node'));
  for (const name of packages) {
    const home = join(CURRENT_MODULES, name);
    const { bin } = JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));
    for (const [program, path] of Object.entries<string>(typeof bin === 'string' ? { [name]: bin } : bin))
      symlinkSync(join(home, path), join(folder, program));
  }
  return folder;
}

/** Gives the project those packages, in a `node_modules` in which tools can write their caches. */
export function linkCurrent(fixture: Fixture): void {
  mkdirSync(fixture.path('node_modules'));
  for (const name of readdirSync(CURRENT_MODULES).filter((name) => name === '.bin' || !name.startsWith('.')))
    symlinkSync(join(CURRENT_MODULES, name), fixture.path(`node_modules/${name}`));
}

/** Puts the LTS Node, or `node`, and the programs of these packages first on the fixture's PATH. */
export function useCurrent(fixture: Fixture, packages: string[] = [], node = LTS_NODE): void {
  const PATH = [programsOf(node, packages), fixture.env.PATH].join(delimiter);
  // A Bench's auditor runs in this process, which has taken on its environment.
  if (process.env.HOME === fixture.home) process.env.PATH = PATH;
  fixture.env.PATH = PATH;
}
