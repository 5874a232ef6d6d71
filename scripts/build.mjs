// Builds dist/, which needs no node_modules. `init` copies it into a project.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

const packagesOf = (inputs) =>
  inputs.flatMap((path) => path.match(/node_modules\/(?:.*node_modules\/)?(?:@[^/]+\/)?[^/]+/) ?? []);

/** The workbench's page as one JSON file. It is built again only if it is out of date. */
async function page() {
  const [root, file] = ['src/web/app', 'dist/page.bundle'];
  const id = digest(root, 'scripts/build.mjs', 'package-lock.json');
  const last = existsSync(file) && JSON.parse(readFileSync(file, 'utf8'));
  if (last.id === id) return last;
  const vite = await import('vite');
  const { output } = await vite.build({
    root,
    configFile: false,
    logLevel: 'warn',
    // The page's security policy allows nothing inline.
    build: { write: false, assetsDir: '', assetsInlineLimit: 0 },
  });
  const textOf = ({ code, source }) => code ?? Buffer.from(source).toString();
  return {
    id,
    packages: [...new Set(packagesOf(output.flatMap(({ moduleIds = [] }) => moduleIds)))],
    files: Object.fromEntries(output.map((part) => [part.fileName, textOf(part)])),
  };
}

function licences(packages) {
  const folders = new Set(packages);
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
}

// The hooks and the command need nearly the same code, so one bundle holds them all, and each starts only its own part.
const PARTS = { loop: './hooks/loop.ts', server: './hooks/server.ts', cli: './install.ts' };
const entry = Object.entries(PARTS).map(([name, path]) => `export const ${name} = () => require('${path}');`);

const [built, { metafile, outputFiles }] = await Promise.all([
  page(),
  build({
    stdin: { contents: entry.join('\n'), resolveDir: '.' },
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    // The hook entries load their script with require().
    format: 'cjs',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    metafile: true,
    write: false,
    define: {
      'import.meta.dirname': '__dirname',
      // Names this version of the fold, so that a state cache written by another version is rebuilt.
      'process.env.LH_FOLD_ID': JSON.stringify(digest('src/run')),
    },
  }),
]);

const cli = readFileSync('scripts/cli.js', 'utf8');
const files = {
  'kit.bundle': `// Compiled by lh-codex-kit. \`init\` replaces this file.\n${outputFiles[0].text}`,
  'loop.bundle': "require('./kit.bundle').loop();\n",
  'server.bundle': "require('./kit.bundle').server();\n",
  'page.bundle': JSON.stringify(built),
  cli,
  'install.js': cli,
  'THIRD-PARTY-LICENSES.txt': licences([...built.packages, ...packagesOf(Object.keys(metafile.inputs))]).join('\n\n'),
};
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const [name, text] of Object.entries(files))
  writeFileSync(join('dist', name), text, { mode: name === 'install.js' ? 0o755 : 0o644 });
