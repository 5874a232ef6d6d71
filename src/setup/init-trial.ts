// The trial of the checks that ends `init`, and what it offers on a terminal.

import { sandboxDenial } from '../audit/judge/denied.ts';
import { policyOf, readInstructions } from '../config/policy.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { describePorts } from '../report/describe.ts';
import { awake } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { applyChanges, type FileEdit, look } from './changes.ts';
import { NETWORK_FINDING, unloadedText } from './doctor/check-finding.ts';
import { SANDBOX_FINDING, type TrialOptions, trial } from './doctor/trial.ts';
import { shortCommand, type Tried, unloaded } from './doctor/try-command.ts';
import { type Finding, type OnProgress, ok, warn } from './finding.ts';
import type { HostSetup } from './host-setup.ts';
import { commitInstall } from './install.ts';
import { withBuild, withSection } from './instructions-file.ts';
import { bestSpelling } from './spellings.ts';
import { withKey } from './toml.ts';

/** For a trial that nobody agreed to wait for. */
const UNASKED_MS = 60_000;

export type Agrees = (question: string, byDefault: boolean) => Promise<boolean>;

interface InitTrial {
  /** Whose sandbox the checks run in. */
  host: HostSetup;
  /** The commands that `init` chose itself, and so may spell differently. */
  detected: string[];
  /** Undefined if the user is asked nothing. */
  agrees?: Agrees;
}

function amend(project: Project, changes: FileEdit[], { found }: OnProgress): Promise<void> {
  // As a first installation, it would take the kit's own files for the user's.
  return commitInstall({ project: { ...project, installed: true }, changes, consents: {}, found }, []);
}

function respelling(project: Project, own: Tried, better: Tried): FileEdit {
  const checks = policyOf(readInstructions(project.root)).checks.map(({ name, run }) => ({
    name,
    run: run === own.result.run ? better.result.run : run,
  }));
  const file = look(project, LAYOUT.instructions);
  return { ...file, next: withSection(file.text, { checks, detect: () => checks }) };
}

async function tryOnce(project: Project, { host, detected, agrees }: InitTrial, progress: OnProgress) {
  const findings: Finding[] = [];
  const found = (finding: Finding) => {
    findings.push(finding);
    if (finding.id !== SANDBOX_FINDING || finding.status !== 'ok') progress.found(finding);
  };
  const options: TrialOptions = {
    deadline: agrees ? undefined : awake.now() + UNASKED_MS,
    mayLeaveSandbox: (tried) =>
      agrees?.(`${shortCommand(tried)} fails. Run it outside the sandbox, as your shell would, to see why?`, true) ??
      false,
    async takeBuild(run) {
      const file = look(project, LAYOUT.instructions);
      const next = withBuild(file.text ?? '', run);
      if (next) await amend(project, [{ ...file, next }], progress);
      const need = `In a clean checkout the checks need \`${run}\` first`;
      found(
        next
          ? ok('build', `${need}, so that is now the policy's \`build\`.`)
          : warn('build', `${need}.`, 'Make that the `build` of the policy.'),
      );
      return next !== undefined;
    },
    async improve(own, again) {
      const best = detected.includes(own.result.run) ? await bestSpelling(own, project.root, again) : own;
      if (best === own) return own;
      await amend(project, [respelling(project, own, best)], progress);
      const flaw = unloaded(own).length > 0 ? `has ${unloadedText(own)}` : 'runs no test here';
      found(ok('check', `${shortCommand(own)} ${flaw}, so the check is now ${shortCommand(best)}.`));
      return best;
    },
  };
  return { tried: await trial(project, host.name, true, { starting: progress.starting, found }, options), findings };
}

/** The least that the user could allow, where the sandbox has refused a check something. */
function exceptionFor(all: Tried[], findings: Finding[]) {
  const closed = all.flatMap(({ result }) => result.closedPorts ?? []);
  const allowed = closed[0]?.allowed ?? [];
  const ports = [...new Set(closed.flatMap(({ tried }) => tried))].filter((port) => !allowed.includes(port));
  if (ports.length > 0) {
    return {
      key: 'ports',
      value: [...allowed, ...ports],
      question: `Let checks reach ${describePorts(ports)} of this machine?`,
    };
  }
  const refusal = findings.find(({ id }) => id === NETWORK_FINDING);
  return refusal && all.some(({ output }) => sandboxDenial(output)?.allowedBy === 'loopback')
    ? { key: 'loopback', value: true, question: "Let checks use this machine's loopback, and so every service on it?" }
    : refusal && { key: 'network', value: true, question: 'Let checks use the network?' };
}

async function tryAndOffer(project: Project, how: InitTrial, progress: OnProgress): Promise<Finding[]> {
  const { host, agrees } = how;
  if (agrees && !(await agrees(`Try the checks in ${host.sandbox.name} now?`, true))) return [];
  const { tried, findings } = await tryOnce(project, how, progress);
  if (!agrees) return findings;
  const wanted = exceptionFor(tried, findings);
  if (wanted && (await agrees(`${wanted.question} Agents write the code that checks run.`, false))) {
    const settings = look(project, LAYOUT.settings);
    applyChanges([{ ...settings, next: withKey(settings.text ?? '', wanted.key, wanted.value) }]);
    return (await tryOnce(project, how, progress)).findings;
  }
  return findings;
}

/** The kit is installed by now, so nothing that goes wrong here may end `init` as if it were not. */
export async function tryChecks(project: Project, how: InitTrial, progress: OnProgress): Promise<Finding[]> {
  try {
    return await tryAndOffer(project, how, progress);
  } catch (error) {
    progress.found(warn('check', `The checks could not be tried: ${messageOf(error)}`));
    return [];
  }
}
