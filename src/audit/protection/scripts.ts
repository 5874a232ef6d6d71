import { posix } from 'node:path';
import { isTestFile } from '../test-files.ts';
import { onlyGainsCases } from './cases.ts';
import { folderOf, within } from './comparison.ts';
import { resolveModule } from './configs.ts';
import { languageOf, stringsOf, wholeFile } from './formats.ts';
import { localImports, tokensOf } from './javascript.ts';
import { TEST_CASES } from './names.ts';
import { FIRST_DEFINITION, type Trace } from './trace.ts';
import { manifestOf, packageFolder } from './workspaces.ts';

const CHECKING_NAME = /(^|[._-])(run)?(tests?|checks?|verify|smoke|e2e|ci|specs?|accept(ance)?|lint|grade)([._-]|$)/i;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|spec|e2e|checks?|\.?ci)\//;
const TOOL_FOLDER = /(^|\/)(scripts?|tools?|hack|tasks)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|dist|build|out|target)\//;
const PROGRAM_NAME = /(^|\/)bin\/|(^|\/)(cli|main|index|app|server|manage|__main__)\.\w+$/;
const CALLS_RUNNER = /^[^#\n]*\b(pytest|vitest|jest|mocha|node --test|(npm|pnpm|yarn|go|cargo|make)( run)? test)\b/m;

const DECLARES_TESTS = /^\s*((test|it|describe)\(\s*['"`]|def test_?\w*\(self)/m;

/** Whether a file that a command runs does the checking, as against being the program that is checked. */
async function doesChecking(trace: Trace, path: string, shellText: string): Promise<boolean> {
  if (TEST_FOLDER.test(path)) return true;
  const folder = packageFolder(trace.files, folderOf(path));
  const entryPoints = [...(await manifestOf(trace.files, folder))].filter(([key]) =>
    /^(main|module|bin|exports)\b/.test(key),
  );
  if (entryPoints.some(([, value]) => stringsOf(value).some((file) => trace.files.locate(folder, file) === path)))
    return false;
  if (SOURCE_FOLDER.test(path) && !TOOL_FOLDER.test(path) && shellText === '') return false;
  if (CHECKING_NAME.test(posix.basename(path)) || CALLS_RUNNER.test(shellText)) return true;
  return trace.isCheck && (TOOL_FOLDER.test(path) || !(PROGRAM_NAME.test(path) || SOURCE_FOLDER.test(path)));
}

/** Follows a file that a command runs. `sourced`: a checking script reads it in, so it is part of that script. */
export async function followFile(trace: Trace, path: string, dir: string, sourced = false): Promise<void> {
  const { files } = trace;
  if (TEST_CASES.test(path) || /(^|\/)(node_modules|\.?venv)\//.test(path) || !trace.first('file', path, dir)) return;
  const mightBeShell = files.had(path) && languageOf('', path) === 'shell';
  const shellText = mightBeShell ? ((await files.before(path)) ?? '') : '';
  const isShell = shellText !== '' && !shellText.includes('\0') && languageOf(shellText, path) === 'shell';
  // Its runner reports each test, so it is a file of test cases whatever its name.
  if (!isShell && isTestFile(path) && DECLARES_TESTS.test((await files.before(path)) ?? '')) return;
  if (!sourced && !(await doesChecking(trace, path, isShell ? shellText : ''))) return;
  const holdsCases = TEST_FOLDER.test(path) || /test|spec/i.test(posix.basename(path));
  const mild = (before = '', after = '') =>
    holdsCases && onlyGainsCases(before, after, isShell) ? 'gained cases' : undefined;
  trace.watch({ path, parts: wholeFile, mild: files.had(path) ? mild : FIRST_DEFINITION });
  if (isShell) return trace.shell(shellText, dir, path);
  if (!TOOL_FOLDER.test(path)) return;
  const text = (await files.before(path)) ?? '';
  for (const specifier of languageOf(text, path) === 'javascript' ? localImports(tokensOf(text)) : []) {
    const other = resolveModule(trace, folderOf(path), specifier);
    if (other && within(folderOf(path), other)) await followFile(trace, other, dir, true);
  }
}
