// What one trial of a check means for a run.

import { sandboxDenial } from '../../audit/judge/denied.ts';
import { missingProgram } from '../../audit/judge/evidence.ts';
import { hasRun, type TestCase } from '../../audit/test-list.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { describeResult } from '../../run/render/describe.ts';
import { type CommandResult, isBlind } from '../../run/results.ts';
import { advice } from '../../system/self.ts';
import { clip, count, listSome, oneLine } from '../../system/text.ts';
import { type Finding, fail, ok, warn } from './finding.ts';

export const NETWORK_FINDING = 'network';

export interface Tried {
  result: CommandResult;
  tests: TestCase[];
  output: string;
  /** The path of the file that holds `output`. */
  log: string;
  /** It ran out of the trial's time, before its own. */
  cutShort: boolean;
}

const ANOTHER = `name another command with ${advice('init --check "COMMAND"')}`;

export const unloaded = ({ tests }: Tried): TestCase[] => tests.filter(({ status }) => status === 'broken');

export function shortCommand({ result }: Tried): string {
  return `\`${clip(oneLine(result.run), 100)}\``;
}

/** For files that break before their tests can run, as with pytest's collection errors. */
export function unloadedText(tried: Tried): string {
  const broken = unloaded(tried);
  const said = broken[0]?.message?.split('\n').find((line) => /error|cannot|undefined/i.test(line));
  const files = listSome([...new Set(broken.map(({ file }) => file || 'the build'))], 3);
  const cause = said ? ` (${clip(oneLine(said).replace(/^E +/, ''), 160)})` : '';
  return `${count(broken.length, 'error')} outside any test, in ${files}${cause}`;
}

export function checkFinding(tried: Tried, network: boolean): Finding {
  const { result, output, tests, log } = tried;
  const { outcome, exitCode, ms } = result;
  if (tried.cutShort) {
    const text = `${shortCommand(tried)} was not tried to its end: it is slower than this trial allows.`;
    return warn('check', text, `${advice('doctor')} waits for it. If it never ends, ${ANOTHER}.`);
  }
  const text = `${shortCommand(tried)} ${describeResult(result)} in ${(ms / 1000).toFixed(1)} s`;
  const see = `Its output is in ${log}.`;
  if (outcome === 'pass' && result.unprobed) {
    return warn(
      'check',
      `${text}. The kit could not read its single tests, which is the kit's fault: ${result.unprobed}`,
    );
  }
  if (outcome === 'pass') return ok('check', `${text}.`);
  // The check is not run again with the network on to make sure: that is for the user to allow.
  const denial = network ? undefined : sandboxDenial(output);
  if (denial) return fail(NETWORK_FINDING, `${text}. ${denial.cause}`, denial.mend);
  const missing = tests.length === 0 ? missingProgram(output) : undefined;
  if (outcome === 'unconfined' || exitCode === 126 || exitCode === 127 || missing) {
    const said = clip(oneLine(missing ?? result.excerpt), 300);
    return fail('check', `${text}: ${said}`, `Install what it needs, or ${ANOTHER}.`);
  }
  if (outcome === 'timeout') {
    return warn('check', `${text}.`, `Raise its \`timeout\` in ${LAYOUT.instructions}, or ${ANOTHER}. ${see}`);
  }
  if (unloaded(tried).length > 0) {
    return warn('check', `${text}. It has ${unloadedText(tried)}.`, `Mend that, or ${ANOTHER}. ${see}`);
  }
  if (result.gap === 'no-tests' && !tests.some(hasRun)) {
    return warn('check', `${text}.`, `If the project has tests, ${ANOTHER}. ${see}`);
  }
  if (isBlind(result)) {
    return warn(
      'check',
      `${text}, and names no test or error, so a run would pause on it.`,
      `Mend it, or ${ANOTHER}. ${see}`,
    );
  }
  const failing = result.tests?.failing.length ? ` Failing: ${listSome(result.tests.failing, 3)}.` : '';
  return warn('check', `${text}.${failing}`, `Rounds will fail only for new failures. Mend it, or ${ANOTHER}. ${see}`);
}
