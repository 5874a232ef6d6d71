// The command line in the test's own process, which spares each command the start of Node and of the bundle.

import { join } from 'node:path';
import { vi } from 'vitest';
import { main } from '../../src/cli/program.ts';
import { enterEnvironment } from './environment.ts';
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';

export const DIST = join(PACKAGE_ROOT, 'dist');

/** As `fixture.kit`. It takes over the process's folder and output, so only one can run at a time. */
export async function kit(fixture: Pick<Fixture, 'repo' | 'env'>, args: string[], options = {}) {
  const { cwd = fixture.repo, env = {}, dist = DIST } = options;
  const said = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      said[name] += text;
      return true;
    }),
  );
  const [before, leave] = [process.cwd(), enterEnvironment({ ...fixture.env, ...env })];
  try {
    process.chdir(cwd);
    await main(['node', 'lh-codex-kit', ...args], dist);
    return { exitCode: process.exitCode ?? 0, stdout: said.stdout.trimEnd(), stderr: said.stderr.trimEnd() };
  } finally {
    process.exitCode = undefined;
    process.chdir(before);
    leave();
    for (const spy of spies) spy.mockRestore();
  }
}

/** From here on, the fixture's own `kit` and `init` run in this process. */
export const inProcess = (fixture: Fixture): Fixture =>
  Object.assign(fixture, { kit: (args, options) => kit(fixture, args, options) });
