// Bundles the command, the hook scripts and the workbench's page, so that none needs node_modules.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { compileProbes } from './probes.mjs';

await compileProbes();

/** Changes with any file in the folder, and with any of the others. */
function digest(folder, ...others) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const hash = createHash('sha256');
  for (const file of [...entries.map(({ parentPath, name }) => join(parentPath, name)).sort(), ...others]) {
    hash.update(readFileSync(file));
  }
  return hash.digest('hex').slice(0, 12);
}

/** Builds the workbench's page, unless it is current, and gives the packages' files that are in it. */
async function page() {
  const [root, record] = ['src/web/app', 'dist/web/.build'];
  const id = digest(root, 'scripts/build.mjs', 'package-lock.json');
  const last = existsSync(record) && JSON.parse(readFileSync(record, 'utf8'));
  if (last.id === id) return last.inputs;
  const vite = await import('vite');
  const { output } = await vite.build({
    root,
    configFile: false,
    logLevel: 'warn',
    // The page's security policy allows nothing inline.
    build: { outDir: '../../../dist/web', emptyOutDir: true, assetsDir: '', assetsInlineLimit: 0 },
  });
  const inputs = output.flatMap(({ moduleIds = [] }) => moduleIds.flatMap((id) => id.match(/node_modules\/.*/) ?? []));
  writeFileSync(record, JSON.stringify({ id, inputs }));
  return inputs;
}

function licences(inputs) {
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
}

const common = {
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  legalComments: 'none',
  metafile: true,
  // Names this version of the fold, so that a state cache written by another version is rebuilt.
  define: { 'process.env.LH_FOLD_ID': JSON.stringify(digest('src/run')) },
};

// The hook scripts are CommonJS, because the hook entry loads them with require().
const hookScript = (name, source) =>
  build({
    ...common,
    ...source,
    outfile: `dist/hooks/${name}.cjs`,
    format: 'cjs',
    banner: { js: '// Compiled by lh-codex-kit. `init` replaces this file.' },
  });

// The hooks need nearly the same code, so one bundle holds them all, and each starts only its own part.
const HOOKS = ['loop', 'server'];
const KIT = HOOKS.map((name) => `export const ${name} = () => require('./hooks/${name}.ts');`).join('\n');

for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (name !== 'web') rmSync(join('dist', name), { recursive: true });
}
const [pageInputs, ...bundles] = await Promise.all([
  page(),
  hookScript('kit', { stdin: { contents: KIT, resolveDir: '.' } }),
  ...HOOKS.map((name) => hookScript(name, { entryPoints: ['hooks/start.ts'] })),
  build({
    ...common,
    entryPoints: ['install.ts'],
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  }),
]);
const inputs = [...pageInputs, ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))];
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(inputs).join('\n\n'));
