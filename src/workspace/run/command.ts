import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { prepareForSecrets } from '../../git/dotenv.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { withNextHidden } from '../../project/state-folder.ts';
import { refusalsIn } from '../../system/bridge/address.ts';
import { awake } from '../../system/clock.ts';
import { commandEnv, commandExports } from '../../system/environment.ts';
import { maskFields, secretMask } from '../../system/secrets.ts';
import type { ShellScript } from '../../system/shell.ts';
import type { WantedLines } from '../../toolchains/formats/coverage.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Place } from '../../toolchains/place.ts';
import { installProbes, probedCommand, probeEnv, reportingEnv } from '../../toolchains/probes/install.ts';
import { reportingPath } from '../../toolchains/probes/reporting-path.ts';
import { joined } from '../../toolchains/probes/variables.ts';
import type { Auditor } from '../auditor.ts';
import { withCache } from '../cache.ts';
import { keepArtifacts, offerArtifacts } from '../results/artifacts.ts';
import { type Collected, collect, OWN_REPORT, WRITABLE } from '../results/collect.ts';
import { offerCoverage, saveCoverage } from '../results/coverage.ts';
import { outputEvidence, testEvidence } from '../results/excerpts.ts';
import { saveTests, TEST_TEXT, withErrors } from '../results/lists.ts';
import { probeFault } from '../results/probe-fault.ts';
import { freshReports } from '../results/report-files.ts';
import { isFailing, tally } from '../results/tests.ts';
import { removeTemporary, temporaryFolder } from '../temporary.ts';
import { execute } from './execute.ts';
import { takeLoginShell } from './login.ts';
import { addedPackages } from './packages.ts';

const ENV = {
  // Otherwise some runners write missing snapshots and pass.
  CI: '1',
};

const MAX_TRIES = 3;

/** A copy of the repository to run in, in place of the working tree. */
export interface InCopy {
  root: string;
  env: Record<string, string>;
  /** Folders of the working tree that its links lead to. */
  readOnly: string[];
}

export interface CommandOptions {
  copy?: InCopy;
  /** Its coverage of these lines is saved beside its log. */
  coverage?: WantedLines;
}

/** One way to run a command. */
interface Attempt extends CommandOptions {
  auditor: Auditor;
  command: Command;
  /** Whether the probes are loaded. */
  probes: boolean;
}

interface Ran {
  result: CommandResult;
  /** Why the probes failed, if they did. */
  fault?: string;
}

/**
 * Runs one command in the sandbox, with its output in a log and its tests in a list beside that. If the kit's own probes
 * fail, it is run again without them.
 */
export async function runCommand(
  auditor: Auditor,
  command: Command,
  options: CommandOptions = {},
): Promise<CommandResult> {
  await prepareForSecrets(auditor.project.repo);
  await takeLoginShell(auditor);
  const { result, fault } = await runAwake({ auditor, command, ...options, probes: true });
  if (!fault) return result;
  return { ...(await runAwake({ auditor, command, copy: options.copy, probes: false })).result, unprobed: fault };
}

/** The same without the probes, and so judged by its exit code. */
export const runUnprobed = async (auditor: Auditor, command: Command): Promise<CommandResult> =>
  (await runAwake({ auditor, command, probes: false })).result;

/** A test runner's own time-outs know nothing of sleep, so a failure that the machine slept through proves nothing. */
async function runAwake(attempt: Attempt): Promise<Ran> {
  for (let tries = 1; ; tries++) {
    const began = awake.now();
    const ran = await withNextHidden(attempt.auditor.project.cwd, () => runOnce(attempt));
    if (ran.result.outcome !== 'fail' || !awake.sleptSince(began) || tries === MAX_TRIES) return ran;
  }
}

const rootOf = ({ auditor, copy }: Attempt) => copy?.root ?? auditor.project.repo.root;
const placeOf = (attempt: Attempt): Place => ({
  dir: join(rootOf(attempt), attempt.command.dir),
  top: rootOf(attempt),
});

/** A command that starts with `!` wants its runner to fail, so only its exit code can speak for it. */
const wantsResults = ({ command, probes }: Attempt) => probes && !command.report && !/^\s*!\s/.test(command.run);

/** The folders that a command gets to write in. */
interface Folders {
  reports: string;
  artifacts: string;
  cache: string;
}

function scriptFor(attempt: Attempt, { reports, artifacts, cache }: Folders, greeting: string): ShellScript {
  const { auditor, command, copy, probes } = attempt;
  const { privateDir } = auditor.project.repo;
  const installed = installProbes(privateDir);
  const place = placeOf(attempt);
  const preludes = TOOLCHAINS.map(({ name, prelude }) => prelude?.(join(installed, name), cache, place));
  const env = {
    ...ENV,
    ...commandExports(),
    ...Object.assign({}, ...TOOLCHAINS.map(({ env }) => env?.(cache, place))),
    ...copy?.env,
    ...(probes && probeEnv(installed, { ...commandEnv(), ...copy?.env })),
    LH_PROBE_CACHE: cache,
    LH_PROBE_FOLDER: '',
    LH_COVERAGE: attempt.coverage ? offerCoverage(reports, { root: rootOf(attempt), lines: attempt.coverage }) : '',
    LH_ARTIFACTS: artifacts,
    LH_REPORT: join(reports, OWN_REPORT),
  };
  return {
    command: probes ? probedCommand(installed, command.run) : command.run,
    prelude: joined('; ', addedPackages(privateDir), ...preludes),
    cwd: place.dir,
    env,
    ifWritable: wantsResults(attempt)
      ? { file: join(reports, WRITABLE), env: { ...reportingEnv(reports), ...reportingPath(installed, reports, env) } }
      : undefined,
    greeting,
  };
}

async function runOnce(attempt: Attempt): Promise<Ran> {
  const { auditor, command, copy } = attempt;
  const { privateDir } = auditor.project.repo;
  const root = rootOf(attempt);
  const greeting = randomBytes(6).toString('hex');
  const log = `${command.kind}-${greeting}.log`;
  const reportFolders = TOOLCHAINS.flatMap(({ probe }) => probe?.reportFolders?.(placeOf(attempt)) ?? []);
  const inTree = freshReports(wantsResults(attempt) ? reportFolders : []);
  const reports = temporaryFolder(privateDir, 'reports');
  try {
    const offered = offerArtifacts(reports);
    const { output, stderr, ...ending } = await withCache(privateDir, 'cache', (cache) => {
      const script = scriptFor(attempt, { reports, artifacts: offered, cache }, greeting);
      return execute(auditor, { script, seconds: command.timeout, log, readOnly: copy?.readOnly });
    });
    // The sandbox's own failure has an exit code like any other. Only the greeting shows that the command began.
    const began = stderr.includes(greeting);
    const left = { folder: reports, inTree: inTree(), output, failed: ending.exitCode !== 0 };
    const collected: Collected = began ? await collect(left, command, root) : {};
    if (began && attempt.coverage)
      await saveCoverage(auditor.logs, log, reports, { root, lines: attempt.coverage }, command.dir);
    // Only what has been parsed is masked, so that no value can hide a result.
    const mask = secretMask();
    const { tests, gap } = maskFields(collected, TEST_TEXT, mask);
    if (tests) saveTests(auditor.logs, log, tests);
    const failing = tests?.filter(isFailing) ?? [];
    const passed = ending.exitCode === 0 && !gap && failing.length === 0;
    const outcome = ending.exitCode === null ? 'timeout' : !began ? 'unconfined' : passed ? 'pass' : 'fail';
    const told = began ? output : (stderr.split('\nStack backtrace')[0] as string);
    const excerpt = passed
      ? ''
      : (outcome === 'fail' && testEvidence(failing)) || mask(outputEvidence(mask(told), root));
    const fault = outcome === 'fail' ? probeFault(collected, ending.exitCode as number, output) : undefined;
    const result: CommandResult = { ...command, outcome, ...ending, log, excerpt, tests: tests && tally(tests), gap };
    const refused = refusalsIn(stderr);
    if (refused.length > 0) result.refused = refused;
    const artifacts = auditor.keepsArtifacts ? keepArtifacts(offered, auditor.logs, log) : undefined;
    return { result: withErrors(auditor.logs, { ...result, artifacts }, output, root), fault: fault && mask(fault) };
  } finally {
    removeTemporary(privateDir, reports);
  }
}
