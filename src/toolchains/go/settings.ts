import { type CheckConfig, linter } from '../settings/declarations.ts';
import type { Tool } from '../settings/tool.ts';

const GO_TEST: Tool = {
  examines: /_test\.go$/,
  configs: [
    {
      name: /^go\.work$/,
      where: 'above',
      kept: /(?<=^[ \t]*(use\b[ \t(]*)?)[^\s()]+(?=[ \t)]*$)/,
      fixed: /[^\s(]+( v\S+)?\s*=>.*/,
    },
    // `TestMain` decides whether tests run and what the exit code is, and so does an `init` that exits or sets flags.
    {
      name: /_test\.go$/,
      where: 'below',
      fixed: /\bfunc\s+(TestMain|init)\b[^{]*\{/,
      harmless: /^func init(?!.*(\. ?(Exit|Args)\b|flag ?\. ?Set\())/s,
    },
  ],
};

export const settings: CheckConfig = {
  programs: [
    {
      name: /^go$/,
      when: /(^| )(test|vet)( |$)/,
      follow: (trace, { args: [first, folder = '.'], dir }) =>
        trace.configure(GO_TEST, (first === '-C' ? trace.files.locate(dir, folder) : dir) ?? dir),
    },
    { name: /^gotestsum$/, ...GO_TEST },
    linter(/^golangci-lint$/, /\.go$/, { name: /^\.golangci\.(ya?ml|toml|json)$/ }),
    linter(/^staticcheck$/, /\.go$/, { name: /^staticcheck\.conf$/ }),
  ],
  testCommand: /\bgo test\b/,
};
