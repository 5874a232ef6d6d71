// What one trial of a check means for a run.

import { dirname } from 'node:path/posix';
import { portsDenial, sandboxDenial } from '../../audit/judge/denied.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { isBlind, lacksService } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { advice } from '../../system/self.ts';
import { clip, count, indent, lines, listSome, oneLine } from '../../system/text.ts';
import { missingProgram, testEvidence } from '../../workspace/results/excerpts.ts';
import { hasRun, titlesOf } from '../../workspace/results/tests.ts';
import { type Finding, fail, ok, warn } from '../finding.ts';
import { HOSTS } from '../hosts.ts';
import type { Cause } from './cause.ts';
import { shortCommand, type Tried, unloaded } from './try-command.ts';

export const NETWORK_FINDING = 'network';
const PORTS_FINDING = 'ports';

const ANOTHER = `name another command with ${advice('init --check "COMMAND"')}`;

/** For files that break before their tests can run, as with pytest's collection errors. */
export function unloadedText(tried: Tried): string {
  const broken = unloaded(tried);
  const said = broken[0]?.message?.split('\n').find((line) => /error|cannot|undefined/i.test(line));
  const files = listSome([...new Set(broken.map(({ file }) => file || 'the build'))], 3);
  const cause = said ? ` (${clip(oneLine(said).replace(/^E +/, ''), 160)})` : '';
  return `${count(broken.length, 'error')} outside any test, in ${files}${cause}`;
}

/** What `init` writes, and a formatter or a linter may come upon. */
const KITS_FILES = [
  ...[LAYOUT.instructions, LAYOUT.settings, LAYOUT.scripts, LAYOUT.state],
  ...HOSTS.flatMap(({ files, roles }) => [...Object.keys(files), dirname(roles.roleFile('executor'))]),
];

const ONLY = {
  kit: {
    where: "under the kit's test reporter",
    fix: `That is a fault of the kit's. Until it is fixed, have the check write a report of its own, with \`report:\` in ${LAYOUT.instructions}.`,
  },
  sandbox: {
    where: 'in the sandbox',
    fix: `There a check writes only in the project and the temporary folder, and reaches no other host or running server. Change the check, or allow more with \`ports\` or \`network = true\` in ${LAYOUT.settings}.`,
  },
};

function onlyHere({ result, log }: Tried, text: string, { by, tests }: Extract<Cause, { tests: unknown }>): Finding {
  const what = tests.length > 0 ? `${count(tests.length, 'test')} (${titlesOf(tests)})` : 'it';
  const evidence = testEvidence(tests) || result.excerpt;
  return fail(
    'check',
    `${text}. Only ${ONLY[by].where} ${tests.length > 1 ? 'do' : 'does'} ${what} fail.`,
    lines(evidence && indent(evidence, '| '), `${ONLY[by].fix} Its output is in ${log}.`),
  );
}

/** What is known of a failure that is not only the kit's or the sandbox's. */
function elsewhere(tried: Tried, cause?: Cause): { told: string; next: string } {
  if (cause?.by === 'project') return { told: ' With CI=1 it fails in your own shell too.', next: '' };
  if (cause?.by === 'chance')
    return { told: ' A second try went better, so it is flaky or needs an earlier run.', next: '' };
  if (cause?.by !== 'sandbox-or-project') return { told: '', next: '' };
  const how = cause.agentWorked
    ? `Agents have worked here, so the kit runs nothing outside it: try ${shortCommand(tried)} yourself`
    : `${advice('doctor --unconfined')} tries it outside`;
  return { told: '', next: ` The sandbox may be the cause. ${how}.` };
}

/** Whether a failure is worth running the check again for, as the first run does not show its cause. */
export function isUnexplained({ result, output, tests, cutShort }: Tried, network: boolean): boolean {
  const isPlain = [0, 126, 127].includes(result.exitCode ?? -1) || result.outcome === 'unconfined' || cutShort;
  return (
    !isPlain &&
    !result.closedPorts &&
    !(tests.length === 0 && missingProgram(output)) &&
    (network || !sandboxDenial(output))
  );
}

export function checkFinding(tried: Tried, network: boolean, cause?: Cause): Finding {
  const { result, output, tests, log } = tried;
  const { outcome, exitCode, ms } = result;
  if (tried.cutShort) {
    const text = `${shortCommand(tried)} was not tried to its end: it is slower than this trial allows.`;
    return warn('check', text, `${advice('doctor')} waits for it. If it never ends, ${ANOTHER}.`);
  }
  const text = `${shortCommand(tried)} ${describeResult(result)} in ${(ms / 1000).toFixed(1)} s`;
  if (result.closedPorts) {
    const { cause: tries, fix } = portsDenial(result.closedPorts);
    return lacksService(result)
      ? fail(PORTS_FINDING, `${text}, and so verifies nothing. ${tries}`, fix)
      : warn(PORTS_FINDING, `${text}. ${tries}`, fix);
  }
  if (outcome === 'pass' && result.unprobed) {
    return warn(
      'check',
      `${text}. The kit could not read its single tests, which is the kit's fault: ${result.unprobed}`,
    );
  }
  if (outcome === 'pass') return ok('check', `${text}.`);
  // The check is not run again with the network on to make sure: that is for the user to allow.
  const denial = network ? undefined : sandboxDenial(output);
  if (denial) return fail(NETWORK_FINDING, `${text}. ${denial.cause}`, denial.fix);
  const missing = tests.length === 0 ? missingProgram(output) : undefined;
  if (outcome === 'unconfined' || exitCode === 126 || exitCode === 127 || missing) {
    const said = clip(oneLine(missing ?? result.excerpt), 300);
    return fail('check', `${text}: ${said}`, `Install what it needs, or ${ANOTHER}.`);
  }
  if (cause?.by === 'kit' || cause?.by === 'sandbox') return onlyHere(tried, text, cause);
  const ours = tests.length === 0 ? KITS_FILES.filter((name) => output.includes(name)) : [];
  if (ours.length > 0) {
    const named = `${text}. It names files that \`init\` wrote or added to: ${listSome(ours)}.`;
    return warn('check', named, `Add those to the files that the tool ignores. Its output is in ${log}.`);
  }
  const [flaw, fix] = flawOf(tried);
  const { told, next } = elsewhere(tried, cause);
  return warn('check', `${text}${flaw}${told}`, `${fix} ${ANOTHER}.${next} Its output is in ${log}.`);
}

/** The rest of the sentence about a check that fails, and the start of the one that says what to do. */
function flawOf(tried: Tried): [string, string] {
  const { result, tests } = tried;
  if (result.outcome === 'timeout') return ['.', `Raise its \`timeout\` in ${LAYOUT.instructions}, or`];
  if (unloaded(tried).length > 0) return [`. It has ${unloadedText(tried)}.`, 'Fix that, or'];
  if (result.gap === 'no-tests' && !tests.some(hasRun)) return ['.', 'If the project has tests,'];
  if (isBlind(result)) return [', and names no test or error, so a run would pause on it.', 'Fix it, or'];
  const failing = result.tests?.failing.length ? ` Failing: ${listSome(result.tests.failing, 3)}.` : '';
  return [`.${failing}`, 'Rounds will fail only for new failures. Fix it, or'];
}
