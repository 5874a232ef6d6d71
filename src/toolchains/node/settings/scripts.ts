import picomatch from 'picomatch';
import { attempt } from '../../../system/errors.ts';
import { child, upwards } from '../../../system/folders.ts';
import { quote } from '../../../system/shell-text/quote.ts';
import { afterOptions, operands, optionValues } from '../../settings/arguments.ts';
import type { Program } from '../../settings/declarations.ts';
import { selectedParts, settingsOf, stringsOf } from '../../settings/formats.ts';
import type { Parts } from '../../settings/parts.ts';
import { shellParts } from '../../settings/shell-text.ts';
import type { SettingsFile } from '../../settings/tool.ts';
import { FIRST_DEFINITION, type ProgramCall, type Trace } from '../../settings/trace.ts';
import { JAVASCRIPT_TESTS } from './javascript.ts';
import { manifestOf, membersOf, packageFolder } from './workspaces.ts';

/** What `npm init` writes. */
const PLACEHOLDER = /^\s*$|^echo .*no tests?( specified| yet)?["']?( && exit [01])?$/i;

/** Settings of the package managers that decide what a script runs under, or whether it runs. */
const MANAGER_SETTINGS: SettingsFile[] = [
  {
    name: /^\.npmrc$/,
    format: 'properties',
    keys: /^(script[-_]shell|node[-_]options|ignore[-_]scripts|if[-_]present|workspaces?(\[\])?|shell-emulator|enable-pre-post-scripts)$/i,
  },
  { name: /^\.yarnrc$/, format: 'properties', keys: /^(script-shell|yarn-path|ignore-scripts)$/ },
  { name: /^\.yarnrc\.yml$/, keys: /^(plugins|injectEnvironmentFiles)/ },
  { name: /^pnpm-workspace\.yaml$/, keys: /^(scriptShell|nodeOptions|shellEmulator|enablePrePostScripts)$/ },
];
const BUNFIG: SettingsFile = { name: /^bunfig\.toml$/, where: 'above', keys: /^(preload|run\.|test\.)/ };

async function watchManager(trace: Trace, dir: string): Promise<void> {
  await trace.configure({ configs: MANAGER_SETTINGS.map((file) => ({ ...file, where: 'above' })), loadKeys: /./ }, dir);
  await trace.configure({ configs: [BUNFIG], loadKeys: /./, examines: JAVASCRIPT_TESTS }, dir);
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
    const governs = { folder, files: JAVASCRIPT_TESTS };
    trace.watch({ path: child(folder, 'package.json'), parts: scriptParts([name]), governs });
  }
}

/** A `bin` of the package itself, or a dependency that points elsewhere, takes the place of an installed tool. */
function watchStandIn(trace: Trace, { program, dir }: ProgramCall): void {
  const standsIn = ([key, value]: [string, unknown]) =>
    key === `bin.${program}` ||
    (key.endsWith(`ependencies.${program}`) && /^(file:|link:|portal:|npm:|\.)/.test(String(value)));
  const parts = (text: string, path: string) =>
    Object.fromEntries(
      (attempt(() => settingsOf(text, path)) ?? []).filter(standsIn).map(([key, value]) => [key, String(value)]),
    );
  if (trace.isTool(program)) trace.watch({ path: child(packageFolder(trace.files, dir), 'package.json'), parts });
}

const FOLDER = ['--prefix', '-C', '--dir', '--cwd'];
const FILTER = ['--workspace', '--filter', '-F', '--scope', '--include'];
const OTHER_VALUES = ['--loglevel', '--reporter', '--workspace-concurrency', '-p', '--package', '-c', '--call'];
const EVERY_MEMBER = /^(--workspaces(=true)?|--?ws|-r|--recursive)$/;
const OWN_COMMANDS =
  /^(i|install|ci|add|remove|update|audit|ls|list|pack|publish|view|outdated|config|init|version|why)$/;

/** npm, pnpm, yarn and bun. */
async function followManager(trace: Trace, { program, args, dir: start }: ProgramCall): Promise<void> {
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
async function followScriptList(trace: Trace, { args, dir }: ProgramCall): Promise<void> {
  const folder = packageFolder(trace.files, dir);
  const scripts = [...(await manifestOf(trace.files, folder, /^scripts\./)).keys()].map((key) =>
    key.replace('scripts.', ''),
  );
  for (const [pattern] of operands(args).map((task) => task.split(' '))) {
    const matches = picomatch(pattern?.replaceAll(':', '/') || '.');
    for (const name of scripts.filter((script) => matches(script.replaceAll(':', '/'))))
      await followScript(trace, folder, name);
  }
}

/** turbo, lerna and nx, which run one script in many packages. */
async function followTaskRunner(trace: Trace, { program, args, dir }: ProgramCall): Promise<void> {
  const named = [...operands(args, FILTER), ...optionValues(args, ['--target', '--targets'])];
  const tasks = named
    .flatMap((word) => word.split(','))
    .filter((word) => /^[\w:-]+$/.test(word) && !/^run(-many)?$/.test(word));
  const keys = new RegExp(`^(tasks|pipeline|targetDefaults)\\.(.*#)?(${tasks.join('|')})\\.`);
  trace.watch({ path: child(dir, `${program}.json`), parts: (text, path) => selectedParts(text, path, { keys }) });
  for (const folder of await membersOf(trace, dir, []))
    for (const task of tasks) await followScript(trace, folder, task);
}

/** concurrently and its kin, which take whole commands, or `npm:NAME` for a script. */
async function followCommandList(trace: Trace, { args, dir }: ProgramCall): Promise<void> {
  for (const text of operands(args, ['-n', '--names', '-c', '--prefix-colors'])) {
    const script = /^(?:npm|pnpm|yarn|bun):(.*)/.exec(text)?.[1];
    await (script ? trace.call(['run-s', script], dir) : trace.shell(text, dir));
  }
}

const followNpx = (trace: Trace, { args, dir }: ProgramCall) =>
  args[0] === '-c' && args[1]
    ? trace.shell(args[1], dir)
    : trace.call(['npm', 'exec', '--', ...afterOptions(args, ['-p', '--package'])], dir);

export const SCRIPT_RUNNERS: Program[] = [
  { name: /^/, follow: watchStandIn },
  { name: /^(npm|pnpm|yarn|bun)$/, follow: followManager },
  { name: /^(npx|pnpx|bunx)$/, follow: followNpx },
  { name: /^(npm-run-all2?|run-[sp])$/, follow: followScriptList },
  { name: /^(turbo|lerna|nx)$/, follow: followTaskRunner },
  { name: /^(concurrently|cross-env-shell)$/, follow: followCommandList },
];
