import { child, upwards } from '../../system/folders.ts';
import { operands } from '../settings/arguments.ts';
import { type CheckConfig, linter } from '../settings/declarations.ts';
import { earlierSettings, stringsOf } from '../settings/formats.ts';
import type { SettingsFile } from '../settings/tool.ts';
import type { Follower } from '../settings/trace.ts';

const RUST = /\.rs$/;

const MANIFEST: SettingsFile = {
  name: /^Cargo\.toml$/,
  keys: /^package\.auto(tests|lib)$|^(lib|bin\..+|test\..+)\.(test|doctest|harness|required-features)$|^workspace\.(members|default-members|exclude)$|^profile\.(dev|test)\.(debug-assertions|overflow-checks)$/,
  growing: /members$/,
};
const NEXTEST: SettingsFile = { name: /^nextest\.toml$/, under: '.config', where: 'above' };
const HOW_IT_BUILDS = /target\..+\.runner|.+\.rust(doc)?flags|build\.rust.*|env\..+/.source;

const followCargo: Follower = async (trace, { args, dir }) => {
  const [command = ''] = operands(args, ['--config', '-Z', '--color']).filter((word) => !word.startsWith('+'));
  const tests = /^(t|test|nextest|llvm-cov|tarpaulin)$/.test(command);
  const lints = command === 'clippy' || command === 'fmt';
  if (lints) await trace.call([command === 'fmt' ? 'rustfmt' : command], dir);
  const keys = new RegExp(`^(alias\\.${command.replace(/[^\w-]/g, '')}${tests || lints ? `|${HOW_IT_BUILDS}` : ''})$`);
  const own: SettingsFile = { name: /^config(\.toml)?$/, under: '.cargo', where: 'above', format: 'toml', keys };
  const configs = [own, ...(tests ? [MANIFEST] : []), ...(command === 'nextest' ? [NEXTEST] : [])];
  await trace.configure({ configs, examines: RUST }, dir);
  for (const folder of upwards(dir)) {
    for (const name of ['.cargo/config.toml', '.cargo/config']) {
      for (const [key, value] of await earlierSettings(trace.files, child(folder, name), own)) {
        const words = stringsOf(value).join(' ').split(/\s+/);
        if (key.endsWith('.runner')) await trace.call(words, folder);
        if (key.startsWith('alias.')) await trace.call(['cargo', ...words], dir);
      }
    }
  }
};

export const settings: CheckConfig = {
  programs: [
    { name: /^cargo$/, follow: followCargo },
    linter(/^clippy$/, RUST, { name: /^\.?clippy\.toml$/ }, { name: /^Cargo\.toml$/, keys: /^(workspace\.)?lints\./ }),
    linter(/^rustfmt$/, RUST, { name: /^\.?rustfmt\.toml$/ }),
  ],
  testCommand: /\bcargo test\b/,
};
