// The files of `.codex/lh`.
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { LOOP_COMMAND } from '../hosts/codex/entries.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { ifPresent } from '../system/files.ts';

/** The hook entry decides what an installed script is called. */
const EXTENSION = /\/loop(\.\w+)/.exec(LOOP_COMMAND)?.[1] as string;

const SCRIPTS = ['kit', 'loop', 'server'];

export const isScript = (path: string): boolean => SCRIPTS.includes(parse(path).name);

const LICENCES = 'THIRD-PARTY-LICENSES.txt';

const ABOUT = `${manifest.name} ${manifest.version}

These are the kit's compiled hook scripts. \`npx ${manifest.name} init\` replaces them, and \`uninstall\` removes them.
The kit is under the MIT licence. The licences of the libraries compiled in are in ${LICENCES}.
`;

/** Each file's text, by its path from the project's folder. `dist` is the folder of the running command. */
export function scriptFiles(dist: string): Record<string, string> {
  const script = (name: string) => readFileSync(join(dist, 'hooks', `${name}.cjs`), 'utf8');
  const files = {
    ...Object.fromEntries(SCRIPTS.map((name) => [name + EXTENSION, script(name)])),
    'README.txt': ABOUT,
    [LICENCES]: readFileSync(join(dist, LICENCES), 'utf8'),
    '.gitattributes': `*${EXTENSION} text eol=lf -diff linguist-generated\n`,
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
