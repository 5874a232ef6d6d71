import { posix } from 'node:path';
import { folderOf, within } from '../../../system/folders.ts';
import { TOOLCHAINS } from '../../../toolchains/list.ts';
import { TEST_CASES } from '../../../toolchains/settings/shell-text.ts';
import { FIRST_DEFINITION, type Trace } from '../../../toolchains/settings/trace.ts';
import { isTestFile } from '../../judge/test-files.ts';
import { onlyGainsCases } from './cases.ts';
import { isShell, SYNTAXES, syntaxOf } from './syntax.ts';

const CHECKING_NAME = /(^|[._-])(run)?(tests?|checks?|verify|smoke|e2e|ci|specs?|accept(ance)?|lint|grade)([._-]|$)/i;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|spec|e2e|checks?|\.?ci)\//;
const TOOL_FOLDER = /(^|\/)(scripts?|tools?|hack|tasks)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|dist|build|out|target)\//;
const PROGRAM_NAME = /(^|\/)bin\/|(^|\/)(cli|main|index|app|server|manage|__main__)\.\w+$/;
const INSTALLED = /(^|\/)(node_modules|\.?venv)\/|venv\/bin\//;

/** Whether a file that a command runs does the checking, as against being the program that is checked. */
async function doesChecking(trace: Trace, path: string, shellText: string): Promise<boolean> {
  if (TEST_FOLDER.test(path)) return true;
  for (const { settings } of TOOLCHAINS) if (await settings?.isEntryPoint?.(trace.files, path)) return false;
  if (SOURCE_FOLDER.test(path) && !TOOL_FOLDER.test(path) && shellText === '') return false;
  const callsRunner = TOOLCHAINS.some(({ settings }) => settings?.testCommand?.test(shellText.replace(/#.*/g, '')));
  if (callsRunner || CHECKING_NAME.test(posix.basename(path))) return true;
  return trace.isCheck && (TOOL_FOLDER.test(path) || !(PROGRAM_NAME.test(path) || SOURCE_FOLDER.test(path)));
}

/** Follows a file that a command runs. `sourced`: a checking script reads it in, so it is part of that script. */
export async function followFile(trace: Trace, path: string, dir: string, sourced = false): Promise<void> {
  const { files } = trace;
  if (TEST_CASES.test(path) || INSTALLED.test(path) || !trace.first('file', path, dir)) return;
  const source = async () => (await files.before(path)) ?? '';
  const text = files.had(path) && (isShell('', path) || isTestFile(path)) ? await source() : '';
  const inShell = text !== '' && !text.includes('\0') && isShell('', path) && isShell(text, path);
  // Its runner reports each test, so it is a file of test cases whatever its name.
  if (!inShell && isTestFile(path) && SYNTAXES.some(({ declaresTests }) => declaresTests.test(text))) return;
  if (!sourced && !(await doesChecking(trace, path, inShell ? text : ''))) return;
  const holdsCases = TEST_FOLDER.test(path) || /test|spec/i.test(posix.basename(path));
  const mild = (before = '', after = '') =>
    holdsCases && onlyGainsCases(before, after, inShell) ? 'gained cases' : undefined;
  trace.watch({ path, mild: files.had(path) ? mild : FIRST_DEFINITION });
  if (inShell) return trace.shell(text, dir, path);
  const code = TOOL_FOLDER.test(path) ? await source() : '';
  for (const specifier of syntaxOf(code, path)?.imports?.(code) ?? []) {
    const other = trace.resolve(folderOf(path), specifier);
    if (other && within(folderOf(path), other)) await followFile(trace, other, dir, true);
  }
}
