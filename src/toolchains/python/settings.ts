import { child } from '../../system/folders.ts';
import { afterOptions } from '../settings/arguments.ts';
import { type CheckConfig, linter, type Program } from '../settings/declarations.ts';
import type { SettingsFile } from '../settings/tool.ts';
import type { Follower } from '../settings/trace.ts';
import { plainPython } from './settings/code.ts';
import { followPytest, PYTHON_TESTS, watchImpostors } from './settings/pytest.ts';

const PYTHON = /\.pyi?$/;

const ini = (name: RegExp): SettingsFile => ({ name, format: 'ini' });
const pyproject = (tool: string): SettingsFile => ({
  name: /^pyproject\.toml$/,
  keys: new RegExp(`^tool\\.${tool}\\.`),
});
const sharedIni = (section: string): SettingsFile => ({
  name: /^(setup\.cfg|tox\.ini)$/,
  keys: new RegExp(`^(tool:)?${section}[.:-]`),
});
const runner = (name: RegExp, ...configs: SettingsFile[]): Program => ({
  name,
  configs,
  examines: PYTHON_TESTS,
  readsOne: true,
});

const PYTEST_DISPLAY = /\.(markers|log_\w+|junit_\w+|cache_dir|console_output_style|minversion)$/;
const PYTEST_CONFIGS = [
  { name: /^\.?pytest\.(ini|toml)$/ },
  { name: /^pyproject\.toml$/, keys: /^tool\.pytest\.|\.pytest11\./ },
  sharedIni('pytest'),
].map((config) => ({ ...config, harmless: PYTEST_DISPLAY }));

const DJANGO: SettingsFile = { name: /^(settings\w*|base|common)\.py$/, where: 'below', fixed: /^TEST_RUNNER\b.*/ };

const followPython: Follower = async (trace, { program, args: given, dir }) => {
  const joined = program === 'coverage' ? given.slice(1) : given;
  const args = joined.flatMap((arg, at) => (at === 0 && /^-m./.test(arg) ? ['-m', arg.slice(2)] : arg));
  const [target, ...rest] = afterOptions(args, ['-W', '-X', '--source', '--rcfile']);
  const own = args.slice(0, args.indexOf(target ?? ''));
  if (target === undefined || own.includes('-c')) return;
  if (!own.includes('-m')) return trace.run(target, dir);
  if (target === 'unittest' || trace.isTool(target)) watchImpostors(trace, dir, [target]);
  const local = `${target.replaceAll('.', '/')}.py`;
  await (trace.files.had(child(dir, local)) ? trace.run(local, dir) : trace.call([target, ...rest], dir));
};

const UV_OPTIONS = [
  '--with',
  '--from',
  '--group',
  '--extra',
  '--python',
  '-p',
  '--project',
  '--directory',
  '--package',
];

export const settings: CheckConfig = {
  programs: [
    { name: /^(python[\d.]*|py|pypy3?)$/, follow: followPython },
    {
      name: /^(python[\d.]*|coverage)$/,
      when: /\bmanage\.py test\b/,
      follow: (trace, { dir }) => trace.configure({ configs: [DJANGO] }, dir),
    },
    { name: /^coverage$/, when: /^run\b/, follow: followPython },
    { name: /^(uv|poetry|pipenv|pdm|hatch|rye|pipx)$/, launches: { verb: 'run', valued: UV_OPTIONS } },
    { name: /^uvx$/, launches: { valued: UV_OPTIONS } },
    {
      ...runner(/^(pytest|py\.test|tox|nox)$/, ...PYTEST_CONFIGS),
      configOptions: ['-c', '--config-file'],
      follow: (trace, call) => followPytest(trace, call, PYTEST_CONFIGS),
    },
    runner(/^tox$/, { name: /^tox\.toml$/ }, sharedIni('(tox|testenv)'), pyproject('tox')),
    runner(/^nox$/, { name: /^noxfile\.py$/ }),
    runner(/^coverage$/, ini(/^\.coveragerc$/), pyproject('coverage'), sharedIni('coverage')),
    linter(/^ruff$/, PYTHON, { name: /^\.?ruff\.toml$/ }, pyproject('ruff')),
    {
      ...linter(/^mypy$/, PYTHON, { name: /^\.?mypy\.ini$/ }, pyproject('mypy'), sharedIni('mypy')),
      configOptions: ['--config-file'],
    },
    linter(/^pyright$/, PYTHON, { name: /^pyrightconfig\.json$/ }, pyproject('pyright')),
    linter(/^flake8$/, PYTHON, ini(/^\.flake8$/), sharedIni('flake8')),
    linter(/^pylint$/, PYTHON, ini(/^\.?pylintrc(\.toml)?$/), pyproject('pylint'), sharedIni('pylint')),
    linter(/^black$/, PYTHON, pyproject('black')),
  ],
  syntax: { files: PYTHON, interpreter: /python/, declaresTests: /^\s*def test_?\w*\(self/m, plain: plainPython },
  testCommand: /\bpytest\b|-m unittest\b|\bmanage\.py test\b/,
};
