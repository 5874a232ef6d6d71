// Runs a few lines against the kit's source in a process of its own, which a test can kill or give fewer rights.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { PACKAGE_ROOT } from './fixture.ts';
import { scratch } from './scratch.ts';

/** The command line that runs `source`, whose imports are from the package's root. */
export function program(source: string): string[] {
  const outfile = join(scratch(), 'program.mjs');
  buildSync({
    stdin: { contents: source, resolveDir: PACKAGE_ROOT },
    ...{ outfile, bundle: true, platform: 'node', format: 'esm', mainFields: ['module', 'main'] },
    banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  });
  return [process.execPath, outfile];
}

/** Root may read and write anything, so it gives up that right first. */
export const subjectToPermissions = (argv: string[]): string[] =>
  process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search', ...argv] : argv;
