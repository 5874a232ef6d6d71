// Turns the code that runs in the sandbox into text, which the kit carries in its bundle and installs when it is needed.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('../src/toolchains', import.meta.url));
const MODULE = join(ROOT, 'probes/compiled.js');

/** Not minified, since a user may meet it in a stack trace. A project's own Node may be older than the kit's. */
async function bundle(path) {
  const options = { bundle: true, write: false, platform: 'node', format: 'cjs', target: 'node16', logLevel: 'error' };
  const { outputFiles } = await build({ ...options, absWorkingDir: ROOT, entryPoints: [path] });
  return outputFiles[0].text;
}

async function installed(path) {
  const name = path.replace('/probe/', '/');
  if (path.endsWith('.main.ts')) return [[name.replace(/\.main\.ts$/, '.cjs'), await bundle(path)]];
  const isShipped = path.includes('/probe/') && !/\.(ts|pyc)$/.test(path) && statSync(join(ROOT, path)).isFile();
  return isShipped ? [[name, readFileSync(join(ROOT, path), 'utf8')]] : [];
}

export async function compileProbes() {
  const paths = readdirSync(ROOT, { recursive: true }).map((path) => path.replaceAll(sep, '/'));
  const files = Object.fromEntries((await Promise.all(paths.sort().map(installed))).flat());
  const text = `// Written by scripts/probes.mjs.\nexport const COMPILED = ${JSON.stringify(files, null, 2)};\n`;
  // Another test run may be reading it.
  if (!existsSync(MODULE) || readFileSync(MODULE, 'utf8') !== text) writeFileSync(MODULE, text);
}
