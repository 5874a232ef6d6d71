// The files of `.codex/lh`.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { LAYOUT } from '../hosts/layout.ts';
import { isOlder } from '../hosts/version.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { type FileEdit, look } from './changes.ts';

/** The hook entries name two of these. A project's linter and formatter pass over their extension. */
export const SCRIPTS = ['kit.bundle', 'loop.bundle', 'server.bundle', 'page.bundle', 'cli'];

const LICENCES = 'THIRD-PARTY-LICENSES.txt';

const about = (version: string) => `${manifest.name} ${version}

This is the compiled kit. Your agent runs its hooks, and \`node ${LAYOUT.scripts}/cli\` is its command, with nothing to install.
\`init\` replaces these files, and \`uninstall\` removes them.
The kit is under the MIT licence. The licences of the libraries compiled in are in ${LICENCES}.
`;

/** A pull request folds all the files. */
const ATTRIBUTES = `* linguist-generated\n${['*.bundle', 'cli'].map((name) => `${name} text eol=lf -diff\n`).join('')}`;

const versionIn = (file: string): string | undefined =>
  /^(?:\/\/ )?lh-codex-kit (\d[\w.+-]*)/.exec(ifPresent(() => readFileSync(file, 'utf8')) ?? '')?.[1];

/** The package's version and the time of the commit that was built, as `scripts/version.mjs` has put them together. */
export const buildVersion = (dist: string): string => versionIn(join(dist, 'kit.bundle')) ?? manifest.version;

/** Every release looks for it in this file, so that an earlier one knows a later one's installation too. */
export const installedVersion = (root: string): string | undefined =>
  versionIn(join(root, LAYOUT.scripts, 'README.txt'));

/** Each file's text, by its path from the project's folder. `dist` is the folder of the running command. */
export function scriptFiles(dist: string): Record<string, string> {
  const files = {
    ...Object.fromEntries([...SCRIPTS, LICENCES].map((name) => [name, readFileSync(join(dist, name), 'utf8')])),
    'README.txt': about(buildVersion(dist)),
    '.gitattributes': ATTRIBUTES,
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${LAYOUT.scripts}/${name}`, text]));
}

/** The kit's files that are in the folder. */
export const installedScripts = (root: string): string[] =>
  [...SCRIPTS, LICENCES, 'README.txt', '.gitattributes']
    .map((name) => `${LAYOUT.scripts}/${name}`)
    .filter((name) => existsSync(join(root, name)));

/** Git may have changed the line endings on checkout, which changes nothing for Node. */
export function sameText(found: string | undefined, wanted: string): boolean {
  return found?.replaceAll('\r\n', '\n') === wanted.replaceAll('\r\n', '\n');
}

export function scriptChanges(project: Project, dist: string): FileEdit[] {
  const [own, installed] = [buildVersion(dist), installedVersion(project.root)];
  if (installed && isOlder(own, installed)) {
    throw new InputError(
      `The kit here is version ${installed}, and this command is the older ${own}. ` +
        `Use \`node ${LAYOUT.scripts}/cli\` in its place, or delete ${LAYOUT.scripts} to go back.`,
    );
  }
  return Object.entries(scriptFiles(dist)).map(([name, wanted]) => {
    const found = look(project, name);
    return { ...found, next: sameText(found.text, wanted) ? found.text : wanted };
  });
}
