// Which files a JavaScript module may load. It errs toward more: a name that could mean several files means them all.
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { byEnding } from '../endings.ts';
import type { Modules, SourceTree } from '../toolchain.ts';
import { rangesIn } from './lock-files.ts';

const SPECIFIER =
  /(?:\bfrom|\bimport|\b(?:import|require|mock|requireActual|importActual) *\()\s*['"`]([^'"`\s]+)['"`]/g;
/** A path that is read, forked or handed to a worker. */
const RELATIVE = /['"`](\.\.?\/[^'"`\s]+)['"`]/g;
const COMPUTED =
  /\b(import|require) *\((?!\s*(['"][^'"]*['"]|`[^`$]*`)\s*[,)])|\b(import\.meta\.glob|require\.context|readdir(Sync)?)\b|['"][^'"\n]*(autoload|require-?(dir\w*|all)|glob(by)?)['"]/;

/** What an import may leave out or spell otherwise: the extension, and `index`. */
const stemOf = (path: string): string =>
  path.replace(/(\.d)?\.([cm]?[jt]sx?|json)$/, '').replace(/(^|\/)index$|\/$/, '');

function loader({ paths, read }: SourceTree) {
  const manifests = paths.flatMap((path) =>
    posix.basename(path) === 'package.json'
      ? { dir: posix.dirname(path), ...attempt(() => JSON.parse(read(path))) }
      : [],
  );
  const installed = new Set(manifests.flatMap((manifest) => [...rangesIn(manifest).keys()]));
  const endingIn = byEnding(paths, stemOf);
  const inFolder = (dir: string) => paths.filter((path) => dir === '.' || path.startsWith(`${dir}/`));

  function beside(path: string, specifier: string): string[] {
    const target = posix.join(posix.dirname(path), specifier.replace(/\?.*/, ''));
    const stem = stemOf(target.replace(/^\.\/?$/, ''));
    const named = endingIn(stem).filter((found) => stemOf(found) === stem);
    const home = manifests.find(({ dir }) => dir === (stem || '.'));
    return home ? [...named, ...inFolder(home.dir)] : named;
  }

  function named(specifier: string): string[] | undefined {
    const [name = ''] = /^(@[^/]+\/)?[^/]*/.exec(specifier) ?? [];
    const own = manifests.find((manifest) => manifest.name === name);
    if (own) return inFolder(own.dir);
    if (isBuiltin(specifier) || installed.has(name) || /^(node|bun|npm|jsr):|^@jest\//.test(specifier)) return [];
    // An alias, such as `@/cart` or `#lib/cart`.
    const found = endingIn(stemOf(specifier.replace(/^[@~#$][^/]*\//, '')));
    return found.length > 0 ? found : undefined;
  }

  return (path: string, text: string): string[] | undefined => {
    if (COMPUTED.test(text)) return undefined;
    const specifiers = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, specifier = '']) => specifier);
    const loaded = specifiers(SPECIFIER).map((specifier) => {
      const found = specifier.startsWith('.') ? beside(path, specifier) : named(specifier);
      // It may be a build's output.
      return specifier.startsWith('.') && found?.length === 0 ? undefined : found;
    });
    if (loaded.includes(undefined)) return undefined;
    return [...loaded, ...specifiers(RELATIVE).map((specifier) => beside(path, specifier))].flatMap(
      (some) => some ?? [],
    );
  };
}

export const modules: Modules = {
  loader,
  sharedSetUp:
    /(^|[/._-])(set-?up|bootstrap|global-?setup|environment|hooks)[^/]*$|(^|\/)((vite(st)?|jest|ava|playwright)\.[^/]*|\.mocharc\.\w+)$/i,
  startsPrograms:
    /['"](node:)?(child_process|worker_threads|execa|cross-spawn|tinyexec|shelljs|zx|[^'"]*(playwright|puppeteer)[^'"]*)['"]|\bBun\.(spawn|\$)|\bDeno\.Command/,
};
