// Turns the code that runs in other processes into text that the kit carries: the probes, and src/system's scripts.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('../src/toolchains', import.meta.url));

/** Not minified, since a user may meet it in a stack trace. */
async function bundle(path, more) {
  const options = { bundle: true, write: false, platform: 'node', format: 'cjs', target: 'node16', logLevel: 'error' };
  const { outputFiles } = await build({ ...options, ...more, absWorkingDir: ROOT, entryPoints: [path] });
  return outputFiles[0].text;
}

/** These load in a project's own Node, which may be far older than the kit's. */
const IN_ANY_NODE = { target: 'node10', supported: { 'dynamic-import': true } };

async function installed(path) {
  const name = path.replace('/probe/', '/');
  // Under a name that is no file's, a project's own coverage tool does not count it as the project's code.
  const footer = { js: `//# sourceURL=lh-probe/${name.replace(/\.main\.ts$/, '.cjs')}` };
  const options = path.startsWith('node/') ? { ...IN_ANY_NODE, footer } : {};
  if (path.endsWith('.main.ts')) return [[name.replace(/\.main\.ts$/, '.cjs'), await bundle(path, options)]];
  const isShipped = path.includes('/probe/') && !/\.(ts|pyc)$/.test(path) && statSync(join(ROOT, path)).isFile();
  return isShipped ? [[name, readFileSync(join(ROOT, path), 'utf8')]] : [];
}

function writeModule(path, values) {
  const rows = Object.entries(values).map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value, null, 2)};`,
  );
  const text = `// Written by scripts/probes.mjs.\n${rows.join('\n')}\n`;
  // Another test run may be reading it.
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

export async function compileProbes() {
  // These travel on a command line. They come first, since a probe may import the module that holds them.
  const scripts = ['supervisor', 'launcher', 'relay', 'bridge/inside', 'bridge/outside'].map(async (name) => [
    name.replace('/', '_').toUpperCase(),
    await bundle(`../system/${name}.main.ts`, { minify: true }),
  ]);
  writeModule(join(ROOT, '../system/compiled.js'), Object.fromEntries(await Promise.all(scripts)));
  const paths = readdirSync(ROOT, { recursive: true }).map((path) => path.replaceAll(sep, '/'));
  const files = Object.fromEntries((await Promise.all(paths.sort().map(installed))).flat());
  // These run in the sandbox as they do, and so are installed with them.
  for (const name of ['fill', 'change']) files[`${name}-copy.cjs`] = await bundle(`../workspace/copy/${name}.main.ts`);
  writeModule(join(ROOT, 'probes/compiled.js'), { COMPILED: files });
}
