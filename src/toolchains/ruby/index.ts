import { delimiter, join } from 'node:path';
import type { Platform } from '../../system/platform.ts';
import { type FoundCheck, filesBelow, firstIn, type Place, read } from '../place.ts';
import { joined } from '../probes/variables.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings, skips } from './settings.ts';

const TEST_TASK = /^[^#\n]*\bTestTask\.(?:new|create)\b[( ]*(?:[:"']([\w:]+)|(\w+):)?/gm;

/** Minitest has files called `*_spec.rb` too. */
function rspecSign(dir: string): string | undefined {
  const specs = filesBelow(join(dir, 'spec'), /_spec\.rb$/, 3).map((path) => `spec/${path}`);
  if (specs.length === 0) return undefined;
  const names = (path: string) => /^[^#\n]*\brspec\b/im.test(read(dir, path) ?? '');
  return firstIn(dir, '.rspec') ?? ['Gemfile', 'spec/spec_helper.rb', ...specs.slice(0, 1)].find(names);
}

/** Beside RSpec, a plain `task :test` most often runs the specs. */
function rakeTask(rakefile: string, hasRspec: boolean): string | undefined {
  const tasks = [...rakefile.matchAll(TEST_TASK)].map(([, name, key]) => name ?? key ?? 'test');
  const hasPlain = /^task[( ]+(:test\b|["']test["']|test:)/m.test(rakefile);
  return tasks.includes('test') || (hasPlain && !hasRspec) ? 'test' : tasks[0];
}

function detect({ dir }: Place, platform: Platform): FoundCheck[] {
  const start = firstIn(dir, 'Gemfile', 'gems.rb') ? 'bundle exec ' : '';
  const source = rspecSign(dir);
  const specs = source ? [{ name: 'rspec', run: `${start}rspec`, source }] : [];
  if (firstIn(dir, 'bin/rails') && filesBelow(join(dir, 'test'), /_test\.rb$/, 3).length > 0) {
    // Windows does not read a script's first line.
    const run = `${platform === 'win32' ? 'ruby ' : ''}bin/rails test`;
    return [...specs, { name: 'rails', run, source: 'bin/rails' }];
  }
  const rakefile = firstIn(dir, 'Rakefile', 'rakefile', 'Rakefile.rb');
  const task = rakefile && rakeTask(read(dir, rakefile) ?? '', source !== undefined);
  return task ? [...specs, { name: 'rake', run: `${start}rake ${task}`, source: rakefile }] : specs;
}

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
