import type { ConfigFile, Tool } from './configs.ts';
import { JAVASCRIPT, JAVASCRIPT_TESTS, PYTHON, PYTHON_TESTS } from './names.ts';

const manifest = (key: string, harmless?: RegExp): ConfigFile => ({
  name: /^package\.json$/,
  keys: new RegExp(`^${key}(\\.|$)`),
  harmless,
});
const pyproject = (tool: string, harmless?: RegExp): ConfigFile => ({
  name: /^pyproject\.toml$/,
  keys: new RegExp(`^tool\\.${tool}\\.`),
  harmless,
});
const sharedIni = (section: string, harmless?: RegExp): ConfigFile => ({
  name: /^(setup\.cfg|tox\.ini)$/,
  keys: new RegExp(`^(tool:)?${section}[.:-]`),
  harmless,
});

/** Settings that change only what is shown, or where it is kept. */
const DISPLAY =
  /(^|\.)(verbose|displayName|colors?|cacheDir(ectory)?|coverage(Directory|Reporters)|reportsDirectory|watch[\w-]*)$/;
const PYTEST_DISPLAY = /\.(markers|log_\w+|junit_\w+|cache_dir|console_output_style|minversion)$/;
const CONFIG = ['-c', '--config'];

export const PYTEST: Tool = {
  configs: [
    { name: /^\.?pytest\.(ini|toml)$/, harmless: PYTEST_DISPLAY },
    { name: /^pyproject\.toml$/, keys: /^tool\.pytest\.|\.pytest11\./, harmless: PYTEST_DISPLAY },
    sharedIni('pytest', PYTEST_DISPLAY),
  ],
  examines: PYTHON_TESTS,
  configOptions: ['-c', '--config-file'],
};

/** Paths, libraries and output settings follow the code. These decide what is checked, and how strictly. */
const TSCONFIG: Omit<ConfigFile, 'name'> = {
  keys: /^(extends|files|include|exclude|references\.)|^compilerOptions\.(strict|no(?!Emit$)|checkJs|skip|exact|allowUn|suppress|always|useUnknown)/,
  growing: /^(files|include)$/,
};

const TSC: Tool = {
  configs: [{ name: /^tsconfig\.json$/, ...TSCONFIG }],
  examines: JAVASCRIPT,
  configOptions: ['-p', '--project', '-b', '--build'],
  needsConfig: true,
  flat: true,
};

const COVERAGE: Tool = {
  configs: [{ name: /^\.(c8|nyc)rc(\.\w+)?$|^nyc\.config\./, harmless: /^report/ }, manifest('(c8|nyc)', /\.report/)],
  examines: JAVASCRIPT_TESTS,
};

export const RUNNERS: Record<string, Tool> = {
  vitest: {
    configs: [
      { name: /^vitest\.(config|workspace|projects)\.([cm]?[jt]s|json)$/, harmless: DISPLAY },
      { name: /^vite\.config\.[cm]?[jt]s$/, keys: /^(test|root)$/, harmless: DISPLAY },
    ],
    examines: JAVASCRIPT_TESTS,
    configOptions: [...CONFIG, '--workspace'],
    loadOptions: ['--reporter', '--environment'],
    loadKeys: /^(setupFiles|globalSetup|runner|environment|reporters|snapshotSerializers)$/,
  },
  jest: {
    configs: [{ name: /^jest\.config\.([cm]?[jt]s|json)$/, harmless: DISPLAY }, manifest('jest', DISPLAY)],
    examines: JAVASCRIPT_TESTS,
    configOptions: CONFIG,
    loadOptions: ['--setupFiles', '--setupFilesAfterEnv', '--globalSetup', '--testEnvironment', '--reporters'],
    loadKeys:
      /^(setupFiles\w*|global(Setup|Teardown)|test(Environment|Runner|Sequencer|ResultsProcessor)|runner|resolver|reporters|transform|filter)$/,
  },
  mocha: {
    configs: [{ name: /^\.mocharc\.([cm]?js|jsonc?|ya?ml)$/, harmless: DISPLAY }, manifest('mocha', DISPLAY)],
    examines: JAVASCRIPT_TESTS,
    configOptions: ['--config'],
    loadOptions: ['-r', '--require', '--file', '--import', '--loader', '-R', '--reporter'],
    loadKeys: /^(require|file|import|loader|reporter)$/,
  },
  playwright: {
    configs: [{ name: /^playwright\.config\.[cm]?[jt]s$/ }],
    examines: JAVASCRIPT_TESTS,
    configOptions: CONFIG,
    loadKeys: /^global(Setup|Teardown)$/,
  },
  ava: {
    configs: [{ name: /^ava\.config\.[cm]?js$/ }, manifest('ava')],
    examines: JAVASCRIPT_TESTS,
    loadKeys: /^require$/,
  },
  c8: COVERAGE,
  nyc: COVERAGE,
  tox: { configs: [{ name: /^tox\.toml$/ }, sharedIni('(tox|testenv)'), pyproject('tox')], examines: PYTHON_TESTS },
  nox: { configs: [{ name: /^noxfile\.py$/ }], examines: PYTHON_TESTS },
  coverage: {
    configs: [{ name: /^\.coveragerc$/ }, pyproject('coverage'), sharedIni('coverage')],
    examines: PYTHON_TESTS,
  },
};

const linter = (examines: RegExp, ...configs: Tool['configs']): Tool => ({ configs, examines, configOptions: CONFIG });
const STYLES = /\.(css|scss|less|vue|svelte)$/;
const SCRIPTS = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const WEB = /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|scss|less|html|graphql|mdx?|ya?ml)$/;

export const LINTERS: Record<string, Tool> = {
  tsc: TSC,
  'vue-tsc': { ...TSC, examines: SCRIPTS },
  eslint: {
    ...linter(
      SCRIPTS,
      { name: /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/ },
      { name: /^(\.eslintignore|eslint-suppressions\.json)$/ },
      manifest('eslint(Config|Ignore)'),
    ),
    needsConfig: true,
  },
  biome: linter(/\.([cm]?[jt]sx?|jsonc?|css)$/, { name: /^\.?biome\.jsonc?$/ }),
  oxlint: linter(SCRIPTS, { name: /^\.oxlintrc\.json$/ }),
  prettier: linter(
    WEB,
    { name: /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/ },
    { name: /^\.prettierignore$/ },
    manifest('prettier'),
  ),
  stylelint: linter(
    STYLES,
    { name: /^(\.stylelintrc(\.\w+)?|stylelint\.config\.\w+)$/ },
    { name: /^\.stylelintignore$/ },
    manifest('stylelint'),
  ),
  ruff: linter(PYTHON, { name: /^\.?ruff\.toml$/ }, pyproject('ruff')),
  mypy: {
    ...linter(PYTHON, { name: /^\.?mypy\.ini$/ }, pyproject('mypy'), sharedIni('mypy')),
    configOptions: ['--config-file'],
  },
  pyright: linter(PYTHON, { name: /^pyrightconfig\.json$/ }, pyproject('pyright')),
  flake8: linter(PYTHON, { name: /^\.flake8$/ }, sharedIni('flake8')),
  pylint: linter(PYTHON, { name: /^\.?pylintrc(\.toml)?$/ }, pyproject('pylint'), sharedIni('pylint')),
  black: linter(PYTHON, pyproject('black')),
  'golangci-lint': linter(/\.go$/, { name: /^\.golangci\.(ya?ml|toml|json)$/ }),
  staticcheck: linter(/\.go$/, { name: /^staticcheck\.conf$/ }),
  clippy: linter(/\.rs$/, { name: /^\.?clippy\.toml$/ }, { name: /^Cargo\.toml$/, keys: /^(workspace\.)?lints\./ }),
  rustfmt: linter(/\.rs$/, { name: /^\.?rustfmt\.toml$/ }),
  shellcheck: linter(/\.(ba|z)?sh$|(^|\/)[^./]+$/, { name: /^\.?shellcheckrc$/ }),
};
