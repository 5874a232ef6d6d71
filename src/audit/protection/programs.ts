import { posix } from 'node:path';
import { followCargo } from './cargo.ts';
import { child } from './comparison.ts';
import { resolveModule, watchLoaded, watchTool } from './configs.ts';
import { selectedParts } from './formats.ts';
import { followGo } from './go.ts';
import { followJust } from './just.ts';
import { followMake } from './make.ts';
import { JAVASCRIPT_TESTS } from './names.ts';
import { followManager, followScript, followScriptList, followTaskRunner, watchStandIn } from './packages.ts';
import { followPytest, watchImpostors } from './pytest.ts';
import { followFile } from './scripts.ts';
import { LINTERS, RUNNERS } from './tools.ts';
import { afterOptions, type Call, type Follower, operands, optionValues, type Trace } from './trace.ts';
import { packageFolder } from './workspaces.ts';

const TOOLS = new Map(Object.entries({ ...RUNNERS, ...LINTERS }));

async function runFile(trace: Trace, word: string | undefined, dir: string, sourced = false): Promise<void> {
  const path = word && !word.includes('\0') ? trace.files.locate(dir, word) : undefined;
  if (path) await followFile(trace, path, dir, sourced);
}

const followShell: Follower = (trace, { args, dir }) => {
  const [first] = afterOptions(args.filter((arg) => arg !== 'pipefail'));
  const inline = args.slice(0, args.indexOf(first ?? '')).some((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return inline ? trace.shell(first ?? '', dir) : runFile(trace, first, dir);
};

const NODE_LOADS = [
  '-r',
  '--require',
  '--import',
  '--loader',
  '--experimental-loader',
  '--test-reporter',
  '--test-global-setup',
  '--env-file',
  '--experimental-config-file',
];

const followNode: Follower = async (trace, { args, dir }) => {
  const { files } = trace;
  const [file, ...rest] = afterOptions(args, [...NODE_LOADS, '--conditions', '-C', '--tsconfig']);
  const own = args.includes('--test') || file === undefined ? args : args.slice(0, args.indexOf(file));
  const tool = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(file ?? '')?.[1];
  const governs = { folder: dir, files: JAVASCRIPT_TESTS };
  if (trace.isCheck || tool || file === undefined || own.includes('--test')) {
    watchLoaded(
      trace,
      dir,
      optionValues(own, NODE_LOADS),
      trace.isCheck && !own.includes('--test') ? undefined : governs,
    );
  }
  if (own.includes('--experimental-default-config-file')) {
    trace.watch({
      path: child(dir, 'node.config.json'),
      parts: (text, path) => selectedParts(text, path, {}),
      governs,
    });
  }
  const [script] = optionValues(args, ['--run']);
  if (script) await followScript(trace, packageFolder(files, dir), script);
  else if (tool) await trace.call([tool, ...rest], dir);
  else if (file && !own.some((arg) => /^(--test|-e|--eval|-p|--print|-c|--check)$/.test(arg))) {
    await runFile(
      trace,
      posix.relative(`/${dir}`, `/${resolveModule(trace, dir, file) ?? files.locate(dir, file) ?? dir}`),
      dir,
    );
  }
};

const followPython: Follower = async (trace, { args: given, dir }) => {
  const args = given.flatMap((arg, at) => (at === 0 && /^-m./.test(arg) ? ['-m', arg.slice(2)] : arg));
  const [target, ...rest] = afterOptions(args, ['-W', '-X', '--source', '--rcfile']);
  const own = args.slice(0, args.indexOf(target ?? ''));
  if (target === undefined || own.includes('-c')) return;
  if (!own.includes('-m')) return runFile(trace, target, dir);
  if (target === 'unittest' || TOOLS.has(target)) watchImpostors(trace, dir, [target]);
  const local = `${target.replaceAll('.', '/')}.py`;
  await (trace.files.had(child(dir, local)) ? runFile(trace, local, dir) : trace.call([target, ...rest], dir));
};

/** A program that runs the command in its arguments. `valued` are its options that take a value. */
function launcher(valued: string[] = [], verb?: string): Follower {
  return async (trace, { args, dir }) => {
    const words = afterOptions(args, valued);
    if (verb && words[0] !== verb) return;
    const rest = verb ? afterOptions(words.slice(1), valued) : words;
    const start = rest.findIndex((word) => !/^(\w+=|[\d.]+[smh]?$|--$)/.test(word));
    const preload = rest.find((word) => word.startsWith('NODE_OPTIONS='));
    if (preload) await trace.call(['node', ...preload.slice('NODE_OPTIONS='.length).split(/\s+/)], dir);
    const folder = trace.files.locate(dir, optionValues(args, ['--directory', '--chdir'])[0] ?? '.') ?? dir;
    if (start >= 0) await trace.call(rest.slice(start), folder);
  };
}

const inlineScripts: Follower = async (trace, { args, dir }) => {
  for (const text of operands(args, ['-n', '--names', '-c', '--prefix-colors'])) {
    const script = /^(?:npm|pnpm|yarn|bun):(.*)/.exec(text)?.[1];
    await (script ? trace.call(['run-s', script], dir) : trace.shell(text, dir));
  }
};

const FOLLOWERS: [RegExp, Follower][] = [
  [/^(npm|pnpm|yarn|bun)$/, followManager],
  [
    /^(npx|pnpx|bunx)$/,
    (trace, { args, dir }) => {
      const [text] = args[0] === '-c' ? args.slice(1) : [];
      return text
        ? trace.shell(text, dir)
        : trace.call(['npm', 'exec', '--', ...afterOptions(args, ['-p', '--package'])], dir);
    },
  ],
  [/^(npm-run-all2?|run-[sp])$/, followScriptList],
  [/^(turbo|lerna|nx)$/, followTaskRunner],
  [/^(concurrently|cross-env-shell|eval)$/, inlineScripts],
  [/^g?make$/, followMake],
  [/^just$/, followJust],
  [/^(ba|da|z|k)?sh$/, followShell],
  [/^(source|\.)$/, (trace, { args, dir }) => runFile(trace, args[0], dir, trace.isCheck)],
  [/^(node|tsx|ts-node|vite-node)$/, followNode],
  [/^(python[\d.]*|py|pypy3?)$/, followPython],
  [/^(ruby|perl|php|pwsh|powershell|bats)$/, (trace, { args, dir }) => runFile(trace, afterOptions(args)[0], dir)],
  [/^(pytest|py\.test|tox|nox)$/, followPytest],
  [
    /^coverage$/,
    (trace, call) => (call.args[0] === 'run' ? followPython(trace, { ...call, args: call.args.slice(1) }) : undefined),
  ],
  [/^react-scripts$/, (trace, { args, dir }) => (args[0] === 'test' ? trace.call(['jest'], dir) : undefined)],
  [/^go$/, followGo],
  [/^gotestsum$/, (trace, call) => followGo(trace, { ...call, args: ['test'] })],
  [/^cargo$/, followCargo],
  [
    /^(env|cross-env|exec|command|nice|nohup|time|timeout|xvfb-run|xargs|corepack|uvx|dotenv)$/,
    launcher(['-u', '-n', '-k', '-s', '-e', '--from', '--with']),
  ],
  [/^(c8|nyc)$/, launcher(['-r', '--reporter', '-x', '--exclude', '-n', '--include', '-o'])],
  [
    /^(uv|poetry|pipenv|pdm|hatch|rye|pipx)$/,
    launcher(['--with', '--group', '--extra', '--python', '-p', '--project', '--directory', '--package'], 'run'),
  ],
];

/** Notes all that one simple command depends on. */
export async function followProgram(trace: Trace, [word = '', ...args]: string[], dir: string): Promise<void> {
  const program = posix.basename(word).replace(/\.(exe|cmd)$|(?<=.)@.*|^_(?=mocha)/, '');
  const call: Call = { program, args, dir };
  const installed = !word.includes('/') || /(node_modules|venv|^\/usr|^)\/\.?bin\//.test(word);
  if (!installed || program.endsWith('.py')) await runFile(trace, word, dir);
  const tool = TOOLS.get(program);
  if (tool) {
    watchStandIn(trace, dir, program);
    await watchTool(trace, call, tool);
  }
  await FOLLOWERS.find(([name]) => name.test(program))?.[1](trace, call);
}
