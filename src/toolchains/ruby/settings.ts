import type { CheckConfig, Skips } from '../settings/declarations.ts';
import type { SettingsFile } from '../settings/tool.ts';

const RUBY_TESTS = /_(spec|test)\.rb$|(^|\/)test_[^/]*\.rb$/;

const RAKEFILE: SettingsFile = {
  name: /^[Rr]akefile(\.rb)?$|\.rake$/,
  // Each pattern or file by itself, so that a list of them may grow.
  kept: /["'][^"'\n]*(test|spec)[^"'\n]*(\.rb|\*)["']|\b(Test|Core::Rake)Task\.(new|create)\b|^task[ (]+:?(test|spec|default)\b.*/,
  fixed:
    /\.(options|rspec_opts|exclude_pattern|fail_on_error|extra_args)\s*(=|<<).*|\.exclude\b.*(test|spec).*|\]\.clear\b|\bat_exit\b.*/,
};

const RSPEC: SettingsFile[] = [
  {
    name: /^\.rspec(-local)?$/,
    kept: /(--require|-r)[ =]\S+/,
    fixed:
      /(?<!\S)(--(tag|(exclude-)?pattern|example\S*|default-path|failure-exit-code)|-[tPeE])[ =].*|--(dry-run|only-failures)/,
  },
  {
    name: /^(spec|rails)_helper\.rb$/,
    fixed: /\.(filter_run\w*|(ex|in)clusion_filter|(exclude_)?pattern|failure_exit_code|dry_run)\b.*|\bat_exit\b.*/,
  },
];

/** The code without its indentation, blank lines and lines of comment. */
const plain = (source: string): string => source.replace(/^\s*(#(?!\{).*)?\n?|[ \t]+$/gm, '');

export const settings: CheckConfig = {
  programs: [
    { name: /^bundler?$/, launches: { verb: 'exec' } },
    { name: /^rspec$/, examines: RUBY_TESTS, configs: RSPEC },
    { name: /^(rake|rails)$/, examines: RUBY_TESTS, configs: [RAKEFILE, ...RSPEC] },
  ],
  syntax: {
    files: /\.rb$/,
    interpreter: /ruby/,
    declaresTests: /^\s*(class .*< *\S*Test(Case)?$|RSpec\.describe\b)/m,
    plain,
  },
  testCommand: /\brspec\b|\b(rake|rails) (test|spec)\b/,
};

const TITLE = /[ (]+["'](?<title>[^"'\n]*)["']/.source;

export const skips: Skips = {
  files: RUBY_TESTS,
  skip: [
    new RegExp(`^\\s*x(it|specify|describe|context)${TITLE}`),
    new RegExp(`^\\s*(it|test)${TITLE}.*(\\bskip: |:skip\\b|\\n\\s*(skip|pending)\\b)`),
  ],
  focus: [
    new RegExp(`^\\s*(RSpec\\.)?(?<mark>f(it|describe|context))${TITLE}`),
    /^\s*(RSpec\.)?(it|specify|describe|context)\b.*, *(?<mark>:focus\b|focus: true)/,
  ],
};
