// Which files a Python module may load. Any folder may be on `sys.path`, so a name means every file that it could.
import { posix } from 'node:path';
import { byEnding } from '../endings.ts';
import type { Modules, SourceTree } from '../toolchain.ts';

const IMPORT = /\bfrom +(\.*)([\w.]*) +import +(\([^)]*\)|(?:\\\n|.)*)|\bimport +(.+)/g;
/** As `mock.patch`, a plugin's name or a factory's gives one. */
const DOTTED = /['"](\w+(?:\.\w+)+)(?::\w+)?['"]/g;
/** Django finds an application's modules by itself. */
const COMPUTED =
  /\b(import_module|__import__|spec_from_file_location|pkgutil|runpy|entry_points|autodiscover\w*|django|alembic)\b/;

const stemOf = (path: string): string => path.replace(/(^|\/)__init__\.py$|\.py$/, '');
const namesIn = (list: string): string[] =>
  list
    .replace(/#.*/g, '')
    .split(',')
    .flatMap((item) => /[\w.]+/.exec(item) ?? []);

function loader({ paths }: SourceTree) {
  const endingIn = byEnding(
    paths.filter((path) => path.endsWith('.py')),
    stemOf,
  );
  return (path: string, text: string): string[] | undefined => {
    if (COMPUTED.test(text)) return undefined;
    const folder = posix.dirname(path);
    const imported = [...text.matchAll(IMPORT)].flatMap(([, dots = '', from = '', members = '', plain]) => {
      if (plain) return namesIn(plain);
      const start = dots ? posix.join(folder, '../'.repeat(dots.length - 1)) : '';
      return [from, ...namesIn(members).map((member) => `${from}.${member}`)].map((name) => `${start}.${name}`);
    });
    // Each package on the way is loaded too.
    return [folder, ...imported, ...[...text.matchAll(DOTTED)].map(([, name = '']) => name)].flatMap((name) => {
      const parts = name.split(/[./]/).filter(Boolean);
      return parts.flatMap((_, at) => endingIn(parts.slice(0, at + 1).join('/')));
    });
  };
}

export const modules: Modules = {
  loader,
  sharedSetUp: /(^|\/)conftest\.py$/,
  startsPrograms: /\b(subprocess|multiprocessing|os\.(system|exec\w+|popen)|pexpect|pytester|playwright|selenium)\b/,
};
