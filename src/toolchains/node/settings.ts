import { type CheckConfig, linter, type Program } from '../settings/declarations.ts';
import type { SettingsFile } from '../settings/tool.ts';
import { JAVASCRIPT, JAVASCRIPT_TESTS, javascript } from './settings/javascript.ts';
import { followNode } from './settings/node.ts';
import { SCRIPT_RUNNERS } from './settings/scripts.ts';
import { isEntryPoint } from './settings/workspaces.ts';

const manifest = (key: string, harmless?: RegExp): SettingsFile => ({
  name: /^package\.json$/,
  keys: new RegExp(`^${key}(\\.|$)`),
  harmless,
});
const rcFile = (name: RegExp): SettingsFile => ({ name, format: 'yaml' });
const runner = (name: RegExp, ...configs: SettingsFile[]): Program => ({
  name,
  configs,
  examines: JAVASCRIPT_TESTS,
  readsOne: true,
});

/** Settings that change only what is shown, or where it is kept. */
const DISPLAY =
  /(^|\.)(verbose|displayName|colors?|cacheDir(ectory)?|coverage(Directory|Reporters)|reportsDirectory|watch[\w-]*)$/;
const CONFIG = ['-c', '--config'];

const RUNNERS: Program[] = [
  {
    ...runner(
      /^vitest$/,
      { name: /^vitest\.(config|workspace|projects)\.([cm]?[jt]s|json)$/, harmless: DISPLAY },
      { name: /^vite\.config\.[cm]?[jt]s$/, keys: /^(test|root)$/, harmless: DISPLAY },
    ),
    configOptions: [...CONFIG, '--workspace'],
    loadOptions: ['--reporter', '--environment'],
    loadKeys: /^(setupFiles|globalSetup|runner|environment|reporters|snapshotSerializers)$/,
    extendKeys: /^projects$/,
  },
  {
    ...runner(/^jest$/, { name: /^jest\.config\.([cm]?[jt]s|json)$/, harmless: DISPLAY }, manifest('jest', DISPLAY)),
    configOptions: CONFIG,
    loadOptions: ['--setupFiles', '--setupFilesAfterEnv', '--globalSetup', '--testEnvironment', '--reporters'],
    loadKeys:
      /^(setupFiles\w*|global(Setup|Teardown)|test(Environment|Runner|Sequencer|ResultsProcessor)|runner|resolver|reporters|transform|filter)$/,
    extendKeys: /^(preset|projects)$/,
  },
  { name: /^react-scripts$/, when: /^test\b/, follow: (trace, { dir }) => trace.call(['jest'], dir) },
  {
    ...runner(
      /^_?mocha$/,
      { name: /^\.mocharc\.([cm]?js|jsonc?|ya?ml)$/, harmless: DISPLAY },
      manifest('mocha', DISPLAY),
    ),
    configOptions: ['--config'],
    loadOptions: ['-r', '--require', '--file', '--import', '--loader', '-R', '--reporter'],
    loadKeys: /^(require|file|import|loader|reporter)$/,
  },
  {
    ...runner(/^playwright$/, { name: /^playwright\.config\.[cm]?[jt]s$/ }),
    configOptions: CONFIG,
    loadKeys: /^global(Setup|Teardown)$/,
  },
  { ...runner(/^ava$/, { name: /^ava\.config\.[cm]?js$/ }, manifest('ava')), loadKeys: /^require$/ },
  {
    ...runner(
      /^(c8|nyc)$/,
      { ...rcFile(/^\.(c8|nyc)rc(\.\w+)?$|^nyc\.config\./), harmless: /^report/ },
      manifest('(c8|nyc)', /\.report/),
    ),
    launches: { valued: ['-r', '--reporter', '-x', '--exclude', '-n', '--include', '-o'] },
  },
];

const STYLES = /\.(css|scss|less|vue|svelte)$/;
const SCRIPTS = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const WEB = /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|scss|less|html|graphql|mdx?|ya?ml)$/;

const TSC: Program = {
  // Paths, libraries and output settings follow the code. These decide what is checked, and how strictly.
  ...linter(/^tsc$/, JAVASCRIPT, {
    name: /^tsconfig\.json$/,
    where: 'above',
    keys: /^(extends|files|include|exclude|references\.)|^compilerOptions\.(strict|no(?!Emit$)|checkJs|skip|exact|allowUn|suppress|always|useUnknown)/,
    growing: /^(files|include)$/,
  }),
  configOptions: ['-p', '--project', '-b', '--build'],
  extendKeys: /^path$/,
  needsConfig: true,
};

const LINTERS: Program[] = [
  TSC,
  { ...TSC, name: /^vue-tsc$/, examines: SCRIPTS },
  {
    ...linter(
      /^eslint$/,
      SCRIPTS,
      rcFile(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/),
      { name: /^(\.eslintignore|eslint-suppressions\.json)$/ },
      manifest('eslint(Config|Ignore)'),
    ),
    needsConfig: true,
  },
  linter(/^biome$/, /\.([cm]?[jt]sx?|jsonc?|css)$/, { name: /^\.?biome\.jsonc?$/ }),
  linter(/^oxlint$/, SCRIPTS, { name: /^\.oxlintrc\.json$/ }),
  ...Object.entries({ prettier: WEB, stylelint: STYLES }).map(([tool, examines]) =>
    linter(
      new RegExp(`^${tool}$`),
      examines,
      rcFile(new RegExp(`^(\\.${tool}rc(\\.\\w+)?|${tool}\\.config\\.\\w+)$`)),
      { name: new RegExp(`^\\.${tool}ignore$`) },
      manifest(tool),
    ),
  ),
];

export const settings: CheckConfig = {
  programs: [
    ...SCRIPT_RUNNERS,
    ...RUNNERS,
    ...LINTERS,
    { name: /^(node|tsx|ts-node|vite-node)$/, follow: followNode, optionsVariable: 'NODE_OPTIONS' },
    { name: /^(cross-env|corepack)$/, launches: {} },
  ],
  syntax: javascript,
  testCommand: /\b(vitest|jest|mocha|node --test|(npm|pnpm|yarn)( run)? test)\b/,
  isEntryPoint,
};
