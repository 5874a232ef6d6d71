import { child, upwards } from './comparison.ts';
import { type Tool, watchTool } from './configs.ts';
import { readableSettings, selectedParts, stringsOf } from './formats.ts';
import { LINTERS } from './tools.ts';
import { type Call, operands, type Trace } from './trace.ts';

const RUST = /\.rs$/;

const MANIFESTS: Tool = {
  configs: [
    {
      name: /^Cargo\.toml$/,
      keys: /^package\.auto(tests|lib)$|^(lib|bin\..+|test\..+)\.(test|doctest|harness|required-features)$|^workspace\.(members|default-members|exclude)$|^profile\.(dev|test)\.(debug-assertions|overflow-checks)$/,
      growing: /members$/,
    },
  ],
  examines: RUST,
};

export async function followCargo(trace: Trace, call: Call): Promise<void> {
  const [command = ''] = operands(call.args, ['--config', '-Z', '--color']).filter((word) => !word.startsWith('+'));
  const tests = /^(t|test|nextest|llvm-cov|tarpaulin)$/.test(command);
  const linter = command === 'clippy' ? LINTERS.clippy : command === 'fmt' ? LINTERS.rustfmt : undefined;
  if (tests) await watchTool(trace, call, MANIFESTS);
  if (linter) await watchTool(trace, { ...call, args: [] }, linter);
  const alias = `alias\\.${command.replace(/[^\w-]/g, '')}`;
  const keys = new RegExp(
    `^(${alias}${tests || linter ? '|target\\..+\\.runner|.+\\.rust(doc)?flags|build\\.rust.*|env\\..+' : ''})$`,
  );
  for (const folder of upwards(call.dir)) {
    const governs = { folder, files: RUST };
    for (const path of ['.cargo/config.toml', '.cargo/config'].map((name) => child(folder, name))) {
      trace.watch({ path, governs, parts: (text) => selectedParts(text, path, { keys }) });
      const settings = [...readableSettings(await trace.files.before(path), path)];
      for (const [key, value] of settings.filter(([name]) => keys.test(name))) {
        const words = stringsOf(value).join(' ').split(/\s+/);
        if (key.endsWith('.runner')) await trace.call(words, folder);
        if (key.startsWith('alias.')) await trace.call(['cargo', ...words], call.dir);
      }
    }
    const path = child(folder, '.config/nextest.toml');
    if (command === 'nextest') trace.watch({ path, governs, parts: (text) => selectedParts(text, path, {}) });
  }
}
