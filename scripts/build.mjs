// Bundles each entry point on its own, so that none needs node_modules.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Names this version of the fold, so that a state cache written by another version is rebuilt. */
function foldId() {
  const hash = createHash('sha256');
  for (const name of readdirSync('src/run').sort()) hash.update(readFileSync(join('src/run', name)));
  return hash.digest('hex').slice(0, 12);
}

function licences(results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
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
  define: { 'process.env.LH_FOLD_ID': JSON.stringify(foldId()) },
};

// CommonJS, because the hook entry loads these with require(). They land in users' repositories: hence the banner.
const hook = (name) =>
  build({
    ...common,
    entryPoints: [`hooks/${name}.ts`],
    outfile: `dist/hooks/${name}.cjs`,
    format: 'cjs',
    banner: { js: '/* eslint-disable */\n// @ts-nocheck\n// Compiled by lh-codex-kit. `init` replaces this file.' },
  });

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  hook('loop'),
  hook('server'),
  build({
    ...common,
    entryPoints: ['install.ts'],
    outfile: 'dist/install.js',
    format: 'esm',
    banner: { js: "import{createRequire as __require}from'node:module';const require=__require(import.meta.url);" },
  }),
]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(results).join('\n\n'));
