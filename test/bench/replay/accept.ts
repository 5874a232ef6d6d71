// The `accept` that a manager would write for a commit: its test files where the runner is known, else the suite.
import { posix } from 'node:path';
import { type Commit, textAt } from './history.ts';
import { testChanges } from './test-paths.ts';

export const quote = (word: string): string => (/^[\w@./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const words = (list: string[]) => [...new Set(list)].map(quote).join(' ');

type Reader = (path: string) => string;

const JS_RUNNER = /^((?:\w+=\S+ )*).*?\b(vitest|jest|mocha|tape|node(?= .*--test\b))(?: |$)(.*)/;

/** The options without which a runner would not load the tests as the project's script does. */
const LOADING = /(?<=^| )(-r|-c|--require|--import|--loader|--config|--ui|--timeout)[ =]\S+|--experimental-\S+/g;

/** The commands of a script, with those of its `pre` script and of the scripts that it calls. */
function commandsOf(scripts: Record<string, string>, name: string, callers: string[] = []): string[] {
  if (callers.includes(name) || !scripts[name]) return [];
  const own = scripts[name].split(/\s*(?:&&|;)\s*/).flatMap((command) => {
    const called = /^(?:npm|pnpm|yarn) (?:run )?(\S+)$/.exec(command)?.[1];
    return called && scripts[called] ? commandsOf(scripts, called, [...callers, name]) : [command];
  });
  return [...commandsOf(scripts, `pre${name}`, [...callers, name]), ...own];
}

function scriptsOf(manifest: string): Record<string, string> {
  try {
    return JSON.parse(manifest).scripts ?? {};
  } catch {
    return {};
  }
}

const testCommandsIn = (folder: string, read: Reader) =>
  commandsOf(scriptsOf(read(posix.join(folder, 'package.json'))), 'test');

/** Whether anything, such as a build, may run before the tests of `folder`. Its runner alone would test the old output. */
function hasEarlierStep(folder: string, read: Reader): boolean {
  const commands = testCommandsIn(folder, read);
  const runsTasks = ['turbo.json', 'nx.json'].some((name) => read(posix.join(folder, name)));
  const here = runsTasks || (commands.length > 1 && !JS_RUNNER.test(commands[0]));
  return here || (folder !== '.' && hasEarlierStep(posix.dirname(folder), read));
}

/** The runner of the nearest package that names one, and that package's folder. */
function runnerFor(path: string, read: Reader): { folder: string; command: string } | undefined {
  const folder = posix.dirname(path);
  const [, env, runner, options = ''] =
    testCommandsIn(folder, read)
      .map((command) => JS_RUNNER.exec(command))
      .find(Boolean) ?? [];
  if (!runner) return folder === '.' ? undefined : runnerFor(folder, read);
  if (hasEarlierStep(folder, read)) return undefined;
  // With Plug'n'Play there is nothing for npx to find.
  const launcher = read('.yarnrc.yml') ? 'yarn' : 'npx';
  const program = { node: 'node --test', vitest: `${launcher} vitest run` }[runner] ?? `${launcher} ${runner}`;
  return { folder, command: [env + program, ...(options.match(LOADING) ?? [])].join(' ') };
}

function javascript(paths: string[], read: Reader): string[] {
  const files = new Map<string, string[]>();
  for (const path of paths) {
    if (!/\.[cm]?[jt]sx?$/.test(path) || /(^|\/)(fixtures|support|helpers)\/|-d\.ts$/.test(path)) continue;
    const runner = /^\s*(describe|it|test)(\.\w+)?\(/m.test(read(path)) && runnerFor(path, read);
    if (!runner) continue;
    const command = runner.folder === '.' ? runner.command : `cd ${quote(runner.folder)} && ${runner.command}`;
    files.set(command, [...(files.get(command) ?? []), posix.relative(runner.folder, path)]);
  }
  return [...files].map(([command, names]) => `${command} ${words(names)}`);
}

function narrowed(suite: string, paths: string[], read: Reader): string[] {
  const holding = (name: RegExp, test: RegExp) => paths.filter((path) => name.test(path) && test.test(read(path)));
  const run = (command: string, list: string[]) => (list.length > 0 ? [`${command} ${words(list)}`] : []);
  if (/\bpytest$/.test(suite)) return run(suite, holding(/(^|\/)test_[^/]*\.py$|_test\.py$/, /\bdef test/));
  if (suite.startsWith('go test')) {
    return run(
      'go test',
      holding(/_test\.go$/, /^func Test/m).map((path) => `./${posix.dirname(path)}`.replace('./.', '.')),
    );
  }
  if (suite.startsWith('cargo test')) {
    const targets = holding(/(^|\/)tests\/[^/]+\.rs$/, /#\[test\]/).map((path) => posix.basename(path, '.rs'));
    return targets.length > 0 ? [`${suite}${targets.map((name) => ` --test ${quote(name)}`).join('')}`] : [];
  }
  return javascript(paths, read);
}

export function acceptFor(repo: string, commit: Commit, suites: string[]): string[] {
  const paths = testChanges(commit).flatMap(({ path, status }) => (status === 'deleted' ? [] : [path]));
  const commands = suites.flatMap((suite) => narrowed(suite, paths, (path) => textAt(repo, commit.id, path)));
  return commands.length > 0 ? [...new Set(commands)] : suites;
}
