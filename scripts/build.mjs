// Builds dist/, which needs no node_modules. `init` copies it into a project.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { compileProbes } from './probes.mjs';
import { buildVersion } from './version.mjs';

await compileProbes();

/** Changes with any file in the folders, and with any of the others. */
function digest(folders, ...others) {
  const entries = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile());
  const hash = createHash('sha256');
  for (const file of [...entries.map(({ parentPath, name }) => join(parentPath, name)).sort(), ...others]) {
    hash.update(readFileSync(file));
  }
  return hash.digest('hex').slice(0, 12);
}

const packagesOf = (inputs) =>
  inputs.flatMap((path) => path.match(/node_modules\/(?:.*node_modules\/)?(?:@[^/]+\/)?[^/]+/) ?? []);

/** What `init` copies is committed to the user's repository, so it is compressed, as text that git leaves alone. */
const packed = async (text) => (await promisify(brotliCompress)(text)).toString('base64');

function unpackedPage(file) {
  try {
    return JSON.parse(brotliDecompressSync(Buffer.from(readFileSync(file, 'utf8'), 'base64')));
  } catch {
    return undefined;
  }
}

/** The workbench's page as one value. It is built again only if it is out of date. */
async function page() {
  const [root, file] = ['src/web/app', 'dist/page.bundle'];
  const id = digest([root], 'scripts/build.mjs', 'package-lock.json');
  const last = unpackedPage(file);
  if (last?.id === id) return last;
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

/** Each text once, under the packages that have it. */
function licences(packages) {
  const names = new Map();
  for (const folder of [...new Set(packages)].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(folder, file), 'utf8') : '';
    names.set(text, `${names.get(text) ?? ''}${name} ${version} (${license})\n`);
  }
  return [...names].map(([text, heading]) => `${heading}\n${text}`);
}

/** All the code that a cached state or `verified.md` comes from. */
const FOLD = ['src/journal', 'src/report', 'src/plan', 'src/project', 'src/config'];

const [built, { metafile, outputFiles }] = await Promise.all([
  page(),
  build({
    entryPoints: { loop: 'hooks/loop.ts', server: 'hooks/server.ts', cli: 'install.ts' },
    bundle: true,
    splitting: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    metafile: true,
    outdir: 'dist',
    write: false,
    // Names this version of the fold, so that a state cache written by another version is rebuilt.
    define: { 'process.env.LH_FOLD_ID': JSON.stringify(digest(FOLD)) },
  }),
]);

/** esbuild splits only ES modules, and the hook entries load their script with require(). */
async function commonJs({ path, text }) {
  const { code } = await transform(text, {
    format: 'cjs',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
  });
  return [`./${basename(path)}`, await packed(code)];
}

/** A plain `require` reads the project's package.json first, and throws if that does not parse. */
const starter = (name) => `require('node:module')._load(__dirname + '/kit.bundle')('./${name}.js');\n`;

const parts = JSON.stringify(Object.fromEntries(await Promise.all(outputFiles.map(commonJs))), null, 1);
const cli = readFileSync('scripts/cli.js', 'utf8');
const files = {
  'kit.bundle': `// lh-codex-kit ${buildVersion()}\n${readFileSync('scripts/parts.cjs', 'utf8')}\nconst PARTS = ${parts};\n`,
  'loop.bundle': starter('loop'),
  'server.bundle': starter('server'),
  'page.bundle': `${await packed(JSON.stringify(built))}\n`,
  // By that line, formatters would take it for JavaScript of the project's.
  cli: cli.replace(/^#!.*\n/, ''),
  'install.js': cli,
  'THIRD-PARTY-LICENSES.txt': licences([...built.packages, ...packagesOf(Object.keys(metafile.inputs))]).join('\n\n'),
};
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const [name, text] of Object.entries(files))
  writeFileSync(join('dist', name), text, { mode: name === 'install.js' ? 0o755 : 0o644 });
