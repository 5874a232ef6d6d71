import { posix } from 'node:path';
import { child, folderOf, upwards, within } from '../../../system/folders.ts';
import { optionValues } from '../../settings/arguments.ts';
import { earlierSettings, stringsOf } from '../../settings/formats.ts';
import { append, type Parts, withDependencies } from '../../settings/parts.ts';
import type { SettingsFile } from '../../settings/tool.ts';
import type { ProgramCall, Trace } from '../../settings/trace.ts';
import { plainPython } from './code.ts';

export const PYTHON_TESTS = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

const STEERING = /^(pytest_\w+|collect_ignore\w*|pytestmark)$/;
/** Lines that every other conftest.py has, and that can only help an import to succeed. */
const ROUTINE =
  /^\t*(sys \. path \. (insert|append) \([^;]*|if [^;]*(sys \. path|TYPE_CHECKING) :|(import|from) [\w ,.]+|try :|except [^;]*:|pass|\w+ = None|)$/;
const MEDDLES = /\b(_?exit|setattr|exec|patch|modules|_pytest)\b/;
const ONLY_ADDS_MARKERS =
  /^(@.*\n)*def pytest_configure .*:(\n\tconfig \. addinivalue_line \( "markers" ,( "[^"]*")+ \))+$/;

/** The top-level statements, each with its decorators and its body. */
const statementsOf = (source: string) =>
  plainPython(source).split(/\n(?<!^@.*\n)(?!\t|(?:else|elif|except|finally)\b)/m);
const withoutStrings = (statement: string) => statement.replace(/"[^"]*"/g, '""');
const definedBy = (statement: string) => /^(?:@.*\n)*(?:async )?(?:def|class) (\S+)/.exec(statement)?.[1];
const assignedBy = (statement: string) => /^(?!try )(\S+) [=:] [^;]*$/.exec(withoutStrings(statement))?.[1];
const nameOf = (statement: string) => definedBy(statement) ?? assignedBy(statement);
const isAutouse = (statement: string) => /^@.*autouse = (?!False)/m.test(statement);

/** Whether a statement acts on the whole session, and not only on a test that asks for it. */
function steers(statement: string): boolean {
  if (STEERING.test(nameOf(statement) ?? '') || /^@.*hookimpl/m.test(statement)) return true;
  if (definedBy(statement)) return false;
  if (/^from [^;]*$/.test(statement)) return /\*| pytest_\w+( ,|$)/.test(statement);
  if (/^import [^;]*$/.test(statement)) return false;
  if (assignedBy(statement)) return MEDDLES.test(withoutStrings(statement));
  return !statement.split('\n').every((row) => ROUTINE.test(row));
}

/** The chosen statements, with the names that they use. */
const partsFor = (chosen: (statement: string) => boolean) => (text: string) => {
  const all = statementsOf(text).map((code) => ({ code, name: nameOf(code), words: withoutStrings(code).split(/\s/) }));
  const roots = all.filter(({ code }) => chosen(code));
  const parts: Parts = {};
  for (const { name, code } of withDependencies(roots, all, ({ words }, used) => words.includes(used.name ?? ' '))) {
    if (!ONLY_ADDS_MARKERS.test(code)) append(parts, name ?? 'top-level code', code);
  }
  return parts;
};

/** Modules that `-p` or `pytest_plugins` name. They can do all that a conftest.py can. */
async function pluginsOf({ files }: Trace, { args, dir }: ProgramCall, configs: SettingsFile[]): Promise<string[]> {
  const modules = optionValues(args, ['-p']);
  for (const folder of new Set([...upwards(dir), child(dir, 'tests'), child(dir, 'test')])) {
    const statements = statementsOf((await files.before(child(folder, 'conftest.py'))) ?? '');
    for (const list of statements.filter((one) => nameOf(one) === 'pytest_plugins'))
      modules.push(...(list.match(/(?<=")[\w.]+(?=")/g) ?? []));
    for (const name of files.names(folder).filter((one) => configs.some((config) => config.name.test(one)))) {
      const options = await earlierSettings(files, child(folder, name), { keys: /\.addopts$/ });
      modules.push(
        ...optionValues(
          stringsOf([...options.values()])
            .join(' ')
            .split(/\s+/),
          ['-p'],
        ),
      );
    }
  }
  return modules.map((name) => `/${name.replaceAll('.', '/')}.py`);
}

/** Python looks in the working folder first, and loads `sitecustomize` from anywhere on its path. */
export function watchImpostors(trace: Trace, dir: string, modules: string[]): void {
  const shadow = new RegExp(`^(src/)?(${modules.join('|')})(\\.py|/__(init|main)__\\.py)$`);
  for (const path of trace.files.changed.keys()) {
    const startsUp = /(^|\/)(site|user)customize(\.py|\/__init__\.py)$/.test(path);
    if (startsUp || (!trace.files.had(path) && shadow.test(posix.relative(`/${dir}`, `/${path}`)))) {
      const part = startsUp ? 'Python runs it at start-up' : 'it shadows an installed module';
      trace.watch({ path, parts: (text) => ({ [part]: plainPython(text) }) });
    }
  }
}

export async function followPytest(trace: Trace, call: ProgramCall, configs: SettingsFile[]): Promise<void> {
  const { dir } = call;
  watchImpostors(trace, dir, ['pytest', '_pytest', 'pluggy', 'unittest']);
  const changed = [...trace.files.changed.keys()].filter((path) => path.endsWith('.py'));
  const plugins = changed.length > 0 ? await pluginsOf(trace, call, configs) : [];
  const testsIn = (folder: string) => ({ folder, files: PYTHON_TESTS });
  for (const path of changed) {
    const folder = folderOf(path);
    const isPlugin = plugins.some((ending) => `/${path}`.endsWith(ending));
    const isConftest = posix.basename(path) === 'conftest.py' && (within(dir, folder) || within(folder, dir));
    if (!isPlugin && !isConftest) continue;
    trace.watch({ path, parts: partsFor(steers), governs: testsIn(dir) });
    trace.watch({ path, parts: partsFor(isAutouse), governs: testsIn(isPlugin ? dir : folder) });
  }
}
