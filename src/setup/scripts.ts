// The files of `.codex/lh`.
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { LAYOUT } from '../hosts/layout.ts';
import { ifPresent } from '../system/files.ts';

/** The hook entries name two of these. A project's linter and formatter pass over their extension. */
const SCRIPTS = ['kit.bundle', 'loop.bundle', 'server.bundle', 'page.bundle', 'cli'];

export const isScript = (path: string): boolean => SCRIPTS.some((name) => parse(name).name === parse(path).name);

const LICENCES = 'THIRD-PARTY-LICENSES.txt';

const ABOUT = `${manifest.name} ${manifest.version}

This is the compiled kit. Your agent runs its hooks, and \`node ${LAYOUT.scripts}/cli\` is its command, with nothing to install.
\`init\` replaces these files, and \`uninstall\` removes them.
The kit is under the MIT licence. The licences of the libraries compiled in are in ${LICENCES}.
`;

const ATTRIBUTES = ['*.bundle', 'cli'].map((name) => `${name} text eol=lf -diff linguist-generated\n`).join('');

/** Each file's text, by its path from the project's folder. `dist` is the folder of the running command. */
export function scriptFiles(dist: string): Record<string, string> {
  const files = {
    ...Object.fromEntries([...SCRIPTS, LICENCES].map((name) => [name, readFileSync(join(dist, name), 'utf8')])),
    'README.txt': ABOUT,
    '.gitattributes': ATTRIBUTES,
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${LAYOUT.scripts}/${name}`, text]));
}

/** The files in the folder that some version of the kit wrote. */
export function installedScripts(root: string): string[] {
  const names = ifPresent(() => readdirSync(join(root, LAYOUT.scripts))) ?? [];
  return names
    .filter((name) => isScript(name) || ['README.txt', '.gitattributes', LICENCES].includes(name))
    .map((name) => `${LAYOUT.scripts}/${name}`);
}

export function installedVersion(root: string): string | undefined {
  const about = ifPresent(() => readFileSync(join(root, LAYOUT.scripts, 'README.txt'), 'utf8'));
  return /^lh-codex-kit (\d[\w.+-]*)/.exec(about ?? '')?.[1];
}

/** Git may have changed the line endings on checkout, which changes nothing for Node. */
export function sameText(found: string | undefined, wanted: string): boolean {
  return found?.replaceAll('\r\n', '\n') === wanted.replaceAll('\r\n', '\n');
}
