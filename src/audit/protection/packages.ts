import picomatch from 'picomatch';
import { quote } from '../../system/shell.ts';
import { child, upwards } from './comparison.ts';
import { watchLoaded } from './configs.ts';
import { readableSettings, selectedParts, settingsOf, stringsOf } from './formats.ts';
import { JAVASCRIPT_TESTS } from './names.ts';
import type { Parts } from './parts.ts';
import { shellParts } from './shell.ts';
import { afterOptions, type Call, FIRST_DEFINITION, operands, optionValues, type Trace } from './trace.ts';
import { manifestOf, membersOf, packageFolder } from './workspaces.ts';

/** What `npm init` writes. */
const PLACEHOLDER = /^\s*$|^echo .*no tests?( specified| yet)?["']?( && exit [01])?$/i;

/** Settings of the package managers that decide what a script runs under, or whether it runs. */
const MANAGER_SETTINGS = {
  '.npmrc':
    /^(script[-_]shell|node[-_]options|ignore[-_]scripts|if[-_]present|workspaces?(\[\])?|shell-emulator|enable-pre-post-scripts)$/i,
  '.yarnrc': /^(script-shell|yarn-path|ignore-scripts)$/,
  '.yarnrc.yml': /^(plugins|injectEnvironmentFiles)/,
  'pnpm-workspace.yaml': /^(scriptShell|nodeOptions|shellEmulator|enablePrePostScripts)$/,
  'bunfig.toml': /^(preload|run\.|test\.)/,
};

async function watchManager(trace: Trace, dir: string): Promise<void> {
  for (const folder of upwards(dir).filter((each) => trace.first('manager', each))) {
    for (const [name, keys] of Object.entries(MANAGER_SETTINGS)) {
      const path = child(folder, name);
      const governs = name === 'bunfig.toml' ? { folder, files: JAVASCRIPT_TESTS } : undefined;
      trace.watch({ path, governs, parts: (text) => selectedParts(text, path, { keys }) });
      for (const [key, value] of readableSettings(await trace.files.before(path), path)) {
        const words = keys.test(key) ? stringsOf(value).flatMap((text) => text.split(/[\s="]+/)) : [];
        watchLoaded(trace, folder, words.filter(Boolean), governs);
      }
    }
  }
}

function scriptParts(names: string[]) {
  return (text: string, path: string): Parts => {
    const manifest = new Map(settingsOf(text, path));
    const parts: Parts = {};
    for (const key of names.map((name) => `scripts.${name}`).filter((name) => manifest.has(name))) {
      const body = String(manifest.get(key));
      Object.assign(parts, shellParts(body, key));
      for (const [, setting] of body.matchAll(/npm_package_config_(\w+)/g)) {
        parts[`config.${setting}`] = String(manifest.get(`config.${setting}`));
      }
    }
    return parts;
  };
}

/** Follows a package's script, with the ones that run before and after it. Tells whether the base has it. */
export async function followScript(trace: Trace, folder: string, name: string, args: string[] = []): Promise<boolean> {
  const path = child(folder, 'package.json');
  const manifest = await manifestOf(trace.files, folder);
  const bodyOf = (script: string) => stringsOf(manifest.get(`scripts.${script}`)).join('');
  if (PLACEHOLDER.test(bodyOf(name))) {
    trace.watch({ path, parts: scriptParts([name]), mild: FIRST_DEFINITION });
    return false;
  }
  // A criterion that starts the program is not a check that the program's own script could weaken.
  const startsProgram = !trace.isCheck && /^(start|dev|serve|cli)$/.test(name);
  const names = [`pre${name}`, name, `post${name}`];
  trace.watch({ path, parts: scriptParts(names), mild: startsProgram ? () => 'changed' : undefined });
  await watchManager(trace, folder);
  if (!trace.first('script', path, name, ...args.slice(0, 20))) return true;
  for (const script of names)
    await trace.shell([bodyOf(script), ...(script === name ? args.map(quote) : [])].join(' '), folder);
  return true;
}

/** A new package.json between the command's folder and its package would answer in that one's place. */
function watchNearerPackage(trace: Trace, dir: string, name: string): void {
  const folders = upwards(dir);
  for (const folder of folders.slice(0, folders.indexOf(packageFolder(trace.files, dir)))) {
    trace.watch({
      path: child(folder, 'package.json'),
      parts: scriptParts([name]),
      governs: { folder, files: JAVASCRIPT_TESTS },
    });
  }
}

/** A `bin` of the package itself, or a dependency that points elsewhere, takes the place of an installed tool. */
export function watchStandIn(trace: Trace, dir: string, program: string): void {
  const standsIn = ([key, value]: [string, unknown]) =>
    key === `bin.${program}` ||
    (key.endsWith(`ependencies.${program}`) && /^(file:|link:|portal:|npm:|\.)/.test(String(value)));
  trace.watch({
    path: child(packageFolder(trace.files, dir), 'package.json'),
    parts: (text, path) =>
      Object.fromEntries(
        [...readableSettings(text, path)].filter(standsIn).map(([key, value]) => [key, String(value)]),
      ),
  });
}

const FOLDER = ['--prefix', '-C', '--dir', '--cwd'];
const FILTER = ['--workspace', '--filter', '-F', '--scope', '--include'];
const OTHER_VALUES = ['--loglevel', '--reporter', '--workspace-concurrency', '-p', '--package', '-c', '--call'];
const EVERY_MEMBER = /^(--workspaces(=true)?|--?ws|-r|--recursive)$/;
const OWN_COMMANDS =
  /^(i|install|ci|add|remove|update|audit|ls|list|pack|publish|view|outdated|config|init|version|why)$/;

/** npm, pnpm, yarn and bun. */
export async function followManager(trace: Trace, { program, args, dir: start }: Call): Promise<void> {
  const { files } = trace;
  const filterOptions = program === 'npm' ? [...FILTER, '-w'] : FILTER;
  const valued = [...FOLDER, ...filterOptions, ...OTHER_VALUES];
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  let rest = afterOptions(args, valued);
  const shift = () => {
    const [word = ''] = rest;
    rest = afterOptions(rest.slice(1), valued);
    return word;
  };
  const dir = files.locate(start, optionValues(own, FOLDER)[0] ?? '.') ?? start;
  const filters = optionValues(own, filterOptions);
  let spread = filters.length > 0 || own.some((arg) => EVERY_MEMBER.test(arg));
  if (/^(workspaces?|recursive)$/.test(rest[0] ?? '')) {
    spread = true;
    if (shift() === 'workspace') filters.push(shift());
    else if (rest[0] === 'foreach') shift();
  }
  const verb = /^(run|run-script|exec|x|dlx)$/.test(rest[0] ?? '') ? shift() : '';
  const [word, ...tail] = rest;
  if (word === undefined || (verb === '' && OWN_COMMANDS.test(word))) return;
  const name = program === 'npm' && verb === '' && /^(t|tst)$/.test(word) ? 'test' : word;
  const passed = program === 'npm' ? args.slice(own.length + 1) : tail.filter((arg) => arg !== '--');
  const members = spread ? await membersOf(trace, dir, filters) : [];
  const withRoot = members.length === 0 || own.includes('--include-workspace-root');
  for (const folder of [...members, ...(withRoot ? [dir] : [])]) {
    await watchManager(trace, folder);
    if (program === 'bun' && verb === '' && name === 'test') continue;
    watchNearerPackage(trace, folder, name);
    const executes = /^(exec|x|dlx)$/.test(verb);
    if (!executes && (await followScript(trace, packageFolder(files, folder), name, passed))) continue;
    if (executes || program !== 'npm')
      await trace.call(program === 'bun' && /\./.test(name) ? ['node', ...rest] : rest, folder);
  }
}

/** npm-run-all and its kin, which take the names of scripts, or globs of them. */
export async function followScriptList(trace: Trace, { args, dir }: Call): Promise<void> {
  const folder = packageFolder(trace.files, dir);
  const keys = [...(await manifestOf(trace.files, folder)).keys()];
  const scripts = keys.flatMap((key) => (key.startsWith('scripts.') ? key.slice('scripts.'.length) : []));
  for (const [pattern] of operands(args).map((task) => task.split(' '))) {
    const matches = picomatch(pattern?.replaceAll(':', '/') || '.');
    for (const name of scripts.filter((script) => matches(script.replaceAll(':', '/'))))
      await followScript(trace, folder, name);
  }
}

/** turbo, lerna and nx, which run one script in many packages. */
export async function followTaskRunner(trace: Trace, { program, args, dir }: Call): Promise<void> {
  const named = [...operands(args, FILTER), ...optionValues(args, ['--target', '--targets'])];
  const tasks = named
    .flatMap((word) => word.split(','))
    .filter((word) => /^[\w:-]+$/.test(word) && !/^run(-many)?$/.test(word));
  const keys = new RegExp(`^(tasks|pipeline|targetDefaults)\\.(.*#)?(${tasks.join('|')})\\.`);
  trace.watch({ path: child(dir, `${program}.json`), parts: (text, path) => selectedParts(text, path, { keys }) });
  for (const folder of await membersOf(trace, dir, []))
    for (const task of tasks) await followScript(trace, folder, task);
}
