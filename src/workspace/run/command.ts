import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { prepareForSecrets } from '../../git/dotenv.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { whileMarked } from '../../project/running-command.ts';
import { withNextHidden } from '../../project/state-folder.ts';
import { awake } from '../../system/clock.ts';
import { commandEnv, commandExports } from '../../system/environment.ts';
import { maskFields, secretMask } from '../../system/secrets.ts';
import { type ShellScript, shellArgv } from '../../system/shell.ts';
import { supervise } from '../../system/supervised.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { installProbes, probeEnv, reportingEnv } from '../../toolchains/probes/install.ts';
import { reportingPath } from '../../toolchains/probes/reporting-path.ts';
import { joined } from '../../toolchains/probes/variables.ts';
import type { Auditor } from '../auditor.ts';
import { withCache } from '../cache.ts';
import { keepArtifacts, offerArtifacts } from '../results/artifacts.ts';
import { type Collected, collect, OWN_REPORT, WRITABLE } from '../results/collect.ts';
import { outputEvidence, testEvidence } from '../results/excerpts.ts';
import { saveTests, TEST_TEXT, withErrors } from '../results/lists.ts';
import { probeFault } from '../results/probe-fault.ts';
import { freshReports } from '../results/report-files.ts';
import { isFailing, tally } from '../results/tests.ts';
import { removeTemporary, temporaryFolder } from '../temporary.ts';
import { openLog } from './log.ts';
import { takeLoginShell } from './login.ts';
import { addedPackages } from './packages.ts';

const ENV = {
  // Otherwise some runners write missing snapshots and pass.
  CI: '1',
};

const MAX_TRIES = 3;

/** A copy of the repository to run in, in place of the working tree. */
export interface Elsewhere {
  root: string;
  env: Record<string, string>;
}

/**
 * Runs one command in the sandbox, with its output in a log and its tests in a list beside that. If the kit's own probes
 * fail, it is run again without them.
 */
export async function runCommand(auditor: Auditor, command: Command, elsewhere?: Elsewhere): Promise<CommandResult> {
  await prepareForSecrets(auditor.project.repo);
  await takeLoginShell(auditor);
  const probes = probeEnv(auditor.project.repo.privateDir, { ...commandEnv(), ...elsewhere?.env });
  const { result, fault } = await runAwake(auditor, command, elsewhere, probes);
  if (!fault) return result;
  return { ...(await runAwake(auditor, command, elsewhere)).result, unprobed: fault };
}

/** The same without the probes, and so judged by its exit code. */
export const runUnprobed = async (auditor: Auditor, command: Command): Promise<CommandResult> =>
  (await runAwake(auditor, command, undefined)).result;

/** A test runner's own time-outs know nothing of sleep, so a failure that the machine slept through proves nothing. */
async function runAwake(...what: Parameters<typeof runOnce>): ReturnType<typeof runOnce> {
  for (let tries = 1; ; tries++) {
    const began = awake.now();
    const ran = await withNextHidden(what[0].project.cwd, () => runOnce(...what));
    if (ran.result.outcome !== 'fail' || !awake.sleptSince(began) || tries === MAX_TRIES) return ran;
  }
}

async function runOnce(
  auditor: Auditor,
  command: Command,
  elsewhere: Elsewhere | undefined,
  probes?: Record<string, string>,
): Promise<{ result: CommandResult; fault?: string }> {
  const { repo } = auditor.project;
  const root = elsewhere?.root ?? repo.root;
  const greeting = randomBytes(6).toString('hex');
  const log = `${command.kind}-${greeting}.log`;
  // A command that starts with `!` wants its runner to fail, so only its exit code can speak for it.
  const probed = probes && !command.report && !/^\s*!\s/.test(command.run);
  const installed = installProbes(repo.privateDir);
  const place = { dir: join(root, command.dir), top: root };
  const inTree = freshReports(probed ? TOOLCHAINS.flatMap(({ probe }) => probe?.reportFolders?.(place) ?? []) : []);
  const reports = temporaryFolder(repo.privateDir, 'reports');
  try {
    const offered = offerArtifacts(reports);
    const { output, stderr, ...ending } = await withCache(repo.privateDir, 'cache', (cache) => {
      const preludes = TOOLCHAINS.map(({ name, prelude }) => prelude?.(join(installed, name), cache, place));
      const env = {
        ...ENV,
        ...commandExports(),
        ...Object.assign({}, ...TOOLCHAINS.map(({ env }) => env?.(cache, place))),
        ...elsewhere?.env,
        ...probes,
        LH_PROBE_CACHE: cache,
        LH_PROBE_FOLDER: '',
        LH_ARTIFACTS: offered,
        LH_REPORT: join(reports, OWN_REPORT),
      };
      return execute(auditor, command.timeout, log, {
        command: command.run,
        prelude: joined('; ', addedPackages(repo.privateDir), ...preludes),
        cwd: place.dir,
        env,
        ifWritable: probed
          ? {
              file: join(reports, WRITABLE),
              env: { ...reportingEnv(reports), ...reportingPath(repo.privateDir, reports, env) },
            }
          : undefined,
        greeting,
      });
    });
    // The sandbox's own failure has an exit code like any other. Only the greeting shows that the command began.
    const began = stderr.includes(greeting);
    const left = { folder: reports, inTree: inTree(), output, failed: ending.exitCode !== 0 };
    const collected: Collected = began ? await collect(left, command, root) : {};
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
    const artifacts = auditor.keepsArtifacts && !elsewhere ? keepArtifacts(offered, auditor.logs, log) : undefined;
    return { result: withErrors(auditor.logs, { ...result, artifacts }, output, root), fault: fault && mask(fault) };
  } finally {
    removeTemporary(repo.privateDir, reports);
  }
}

/** Runs the script in the auditor's sandbox, or in its fallback if that one does not start. */
export async function execute(auditor: Auditor, seconds: number, log: string, script: ShellScript) {
  const first = await executeOnce(auditor, seconds, log, script);
  const { fallback } = auditor.sandbox;
  if (!fallback || first.exitCode === null || first.stderr.includes(script.greeting)) return first;
  rmSync(join(auditor.logs, log));
  return executeOnce({ ...auditor, sandbox: fallback }, seconds, log, script);
}

async function executeOnce(auditor: Auditor, seconds: number, log: string, script: ShellScript) {
  auditor.halted?.throwIfAborted();
  const argv = auditor.sandbox(shellArgv(script));
  mkdirSync(auditor.logs, { recursive: true });
  const output = openLog(join(auditor.logs, log));
  const started = awake.now();
  const child = supervise(argv, { cwd: auditor.project.cwd, stdout: output.fd as 1, stderr: 'pipe' });
  const limit = awake.limit(seconds * 1000);
  limit.onabort = child.stop;
  auditor.halted?.addEventListener('abort', child.stop);
  // A supervisor that a signal ended has no exit code.
  const { exitCode = 1, stderr } = await whileMarked(auditor.logs, script.command, log, child.process);
  limit.onabort = null;
  auditor.halted?.removeEventListener('abort', child.stop);
  const ms = Math.round(awake.now() - started);
  const ran = { exitCode: limit.aborted ? null : exitCode, ms, output: output.close(), stderr: String(stderr) };
  auditor.halted?.throwIfAborted();
  return ran;
}
