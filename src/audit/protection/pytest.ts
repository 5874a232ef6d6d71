import { posix } from 'node:path';
import { child, folderOf, upwards, within } from './comparison.ts';
import { watchTool } from './configs.ts';
import { readableSettings, stringsOf, wholeFile } from './formats.ts';
import { PYTHON_TESTS } from './names.ts';
import { append, type Parts, withDependencies } from './parts.ts';
import { type Statement, statementsOf, textOf } from './python.ts';
import { PYTEST } from './tools.ts';
import { type Call, optionValues, type Trace } from './trace.ts';

const STEERING = /^(pytest_\w+|collect_ignore\w*|pytestmark)$/;
/** Lines that every other conftest.py has, and that can only help an import to succeed. */
const ROUTINE =
  /^\d+ (sys \. path \. (insert|append) \([^;]*|if [^;]*(sys \. path|TYPE_CHECKING) :|(import|from) [\w ,.]+|try :|except [^;]*:|pass|\w+ = None)$/;
const MEDDLES = /\b(_?exit|setattr|exec|patch|modules|_pytest)\b/;

const source = ({ lines }: Statement) => textOf(lines);
const decorators = ({ lines }: Statement) =>
  textOf(lines.filter(({ depth, words }) => depth === 0 && words[0] === '@'));
const isAutouse = (statement: Statement) => /autouse = (?!False)/.test(decorators(statement));

/** Whether a statement acts on the whole session, and not only on a test that asks for it. */
function steers(statement: Statement): boolean {
  if (STEERING.test(statement.name ?? '') || decorators(statement).includes('hookimpl')) return true;
  const text = source(statement);
  if (statement.kind === 'import') return /\*| pytest_\w+( ,|$)/.test(text.replace(/^0 import .*/, ''));
  if (statement.kind === 'assignment') return MEDDLES.test(text.replace(/"[^"]*"/g, ''));
  return statement.kind === 'other' && !text.split('\n').every((row) => ROUTINE.test(row));
}

function partsFor(chosen: (statement: Statement) => boolean) {
  return (text: string): Parts => {
    const all = statementsOf(text);
    const uses = (user: Statement, { name }: Statement) => user.lines.some(({ words }) => name && words.includes(name));
    const parts: Parts = {};
    for (const statement of withDependencies(all.filter(chosen), all, uses)) {
      if (!onlyAddsMarkers(statement)) append(parts, statement.name ?? 'top-level code', source(statement));
    }
    return parts;
  };
}

function onlyAddsMarkers({ name, lines }: Statement): boolean {
  const registers = (words: string[]) =>
    /^config \. addinivalue_line \( "markers" ,( "[^"]*")+ \)$/.test(words.join(' '));
  return name === 'pytest_configure' && lines.length > 1 && lines.slice(1).every(({ words }) => registers(words));
}

/** Modules that `-p` or `pytest_plugins` name. They can do all that a conftest.py can. */
async function pluginsOf({ files }: Trace, { args, dir }: Call): Promise<string[]> {
  const words = [...args];
  const modules: string[] = [];
  for (const folder of new Set([...upwards(dir), child(dir, 'tests'), child(dir, 'test')])) {
    for (const name of files.names(folder)) {
      const path = child(folder, name);
      if (name === 'conftest.py') {
        const lists = statementsOf((await files.before(path)) ?? '').filter((one) => one.name === 'pytest_plugins');
        modules.push(...lists.flatMap((list) => source(list).match(/(?<=")[\w.]+(?=")/g) ?? []));
      } else if (PYTEST.configs.some((config) => config.name.test(name))) {
        const options = [...readableSettings(await files.before(path), path)].filter(([key]) =>
          key.endsWith('.addopts'),
        );
        words.push(...options.flatMap(([, value]) => stringsOf(value).join(' ').split(/\s+/)));
      }
    }
  }
  return [...modules, ...optionValues(words, ['-p'])].map((name) => `/${name.replaceAll('.', '/')}.py`);
}

/** Python looks in the working folder first, and loads `sitecustomize` from anywhere on its path. */
export function watchImpostors(trace: Trace, dir: string, modules: string[]): void {
  const shadow = new RegExp(`^(src/)?(${modules.join('|')})(\\.py|/__(init|main)__\\.py)$`);
  for (const path of trace.files.changed.keys()) {
    const startsUp = /(^|\/)(site|user)customize(\.py|\/__init__\.py)$/.test(path);
    if (startsUp || (!trace.files.had(path) && shadow.test(posix.relative(`/${dir}`, `/${path}`)))) {
      const part = startsUp ? 'Python runs it at start-up' : 'it shadows an installed module';
      trace.watch({ path, parts: (text) => ({ [part]: JSON.stringify(wholeFile(text, path)) }) });
    }
  }
}

export async function followPytest(trace: Trace, call: Call): Promise<void> {
  const { dir } = call;
  await watchTool(trace, call, PYTEST);
  watchImpostors(trace, dir, ['pytest', '_pytest', 'pluggy', 'unittest']);
  const changed = [...trace.files.changed.keys()].filter((path) => path.endsWith('.py'));
  const plugins = changed.length > 0 ? await pluginsOf(trace, call) : [];
  for (const path of changed) {
    const folder = folderOf(path);
    const isPlugin = plugins.some((ending) => `/${path}`.endsWith(ending));
    if (!isPlugin && !(posix.basename(path) === 'conftest.py' && (within(dir, folder) || within(folder, dir))))
      continue;
    trace.watch({ path, parts: partsFor(steers), governs: { folder: dir, files: PYTHON_TESTS } });
    trace.watch({
      path,
      parts: partsFor(isAutouse),
      governs: { folder: isPlugin ? dir : folder, files: PYTHON_TESTS },
    });
  }
}
