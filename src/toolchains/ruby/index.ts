import { delimiter, join } from 'node:path';
import { joined } from '../probes/variables.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { settings, skips } from './settings.ts';

export const ruby: Toolchain = {
  name: 'ruby',
  detect,
  files: {
    source: /\.(rb|erb)$/,
    test: /(^|\/)test_[^/]*\.rb$/,
    setUp: /(^|\/)(Gemfile|gems\.rb|[Rr]akefile(\.rb)?)$|\.(gemspec|rake)$/,
  },
  // Rails talks to its test workers and to Spring over Unix sockets, which the sandbox forbids.
  env: () => ({ PARALLEL_WORKERS: '1', DISABLE_SPRING: '1' }),
  probe: {
    // RUBYOPT has no way to quote a path. Where it needs none, the probe survives a command that sets its own RUBYLIB.
    env: (folder, { RUBYOPT, RUBYLIB }) => ({
      RUBYOPT: joined(' ', RUBYOPT, `-r${/\s/.test(folder) ? 'lh_probe' : join(folder, 'lh_probe')}`),
      RUBYLIB: joined(delimiter, RUBYLIB, folder),
    }),
  },
  settings,
  skips,
  language: {
    files: /\.rb$/,
    cases: /_(spec|test)\.rb$|(^|\/)test_(?!helper)[^/]*$/,
    imports: /^require(_relative)?[ (]+["'].*["']\)?/gm,
    importOf: (stem) => `require.*${stem}`,
    assertion: /\brefute|\.(must|wont)_|\bis_expected\b|\bexpect \{/,
  },
  programs: { launchers: ['bundle', 'rake'], linters: ['rubocop', 'standardrb'] },
};
