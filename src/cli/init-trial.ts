// The trial of the checks that ends `init`, and what it offers on a terminal.

import { policyOf, readInstructions } from '../config/policy.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { applyChanges, type Change, look } from '../setup/changes.ts';
import { withLoopback } from '../setup/codex/loopback.ts';
import { commitFiles, commitInstall } from '../setup/codex/trust.ts';
import { NETWORK_FINDING, shortCommand, type Tried, unloaded, unloadedText } from '../setup/doctor/check-finding.ts';
import { type TrialOptions, trial } from '../setup/doctor/trial.ts';
import { type Finding, ok } from '../setup/finding.ts';
import { withSection } from '../setup/instructions-file.ts';
import { checkThatNeedsLoopback } from '../setup/loopback-need.ts';
import { bestSpelling } from '../setup/spellings.ts';
import { withKey } from '../setup/toml.ts';
import { awake } from '../system/clock.ts';
import { agrees } from './init-questions.ts';

/** For a trial that nobody agreed to wait for. */
const UNASKED_MS = 60_000;

export interface TrialWishes {
  asks: boolean;
  inCodex: boolean;
  /** Whether the loopback is still the dialogue's to offer. */
  offersLoopback: boolean;
  /** The commands that `init` chose itself, and so may spell differently. */
  chosen: string[];
  starting(what: string): void;
  show(finding: Finding): void;
}

async function amend(project: Project, name: string, edit: (text: string) => string): Promise<void> {
  const found = look(project, name);
  const change: Change = { ...found, next: edit(found.text ?? '') };
  // As a first installation, it would take the kit's own files for the user's.
  const installed = { ...project, installed: true };
  await (name === LAYOUT.config ? commitInstall(installed, [change], false) : commitFiles(installed, [change]));
}

async function respell(project: Project, own: Tried, better: Tried): Promise<Finding> {
  const checks = policyOf(readInstructions(project.root)).checks.map(({ name, run }) => ({
    name,
    run: run === own.result.run ? better.result.run : run,
  }));
  await amend(project, LAYOUT.instructions, (text) => withSection(text, { checks, detect: () => checks }));
  const flaw = unloaded(own).length > 0 ? `has ${unloadedText(own)}` : 'runs no test here';
  return ok('check', `${shortCommand(own)} ${flaw}, so the check is now ${shortCommand(better)}.`);
}

async function tryOnce(project: Project, { asks, inCodex, chosen, starting, show }: TrialWishes) {
  const findings: Finding[] = [];
  const found = (finding: Finding) => {
    findings.push(finding);
    if (finding.id !== 'sandbox' || finding.status !== 'ok') show(finding);
  };
  const options: TrialOptions = {
    deadline: asks ? undefined : awake.now() + UNASKED_MS,
    mayLeaveSandbox: (tried) =>
      asks &&
      agrees(`${shortCommand(tried)} fails. Run it outside the sandbox, as your shell would, to see why?`, true),
    async improve(own, again) {
      const best = chosen.includes(own.result.run) ? await bestSpelling(own, project.root, again) : own;
      if (best !== own) found(await respell(project, own, best));
      return best;
    },
  };
  return { tried: await trial(project, inCodex ? 'codex' : 'claude', true, { starting, found }, options), findings };
}

async function offerLoopback(project: Project, tried: Tried[], { starting, show }: TrialWishes): Promise<void> {
  starting('Trying whether executors can run the checks too');
  const needy = await checkThatNeedsLoopback(project, tried);
  if (!needy) return;
  const question = `${shortCommand(needy)} needs a loopback, which executors lack. Give Codex's sessions here a private one?`;
  if (!(await agrees(question, false))) return;
  await amend(project, LAYOUT.config, withLoopback);
  show(LOOPBACK_GIVEN);
}

export const LOOPBACK_GIVEN = ok(
  'loopback',
  `Sessions here have a private loopback, unless started with \`-s\`. Its profile is in ${LAYOUT.config}, ` +
    'and wins over the sandbox settings of anyone who trusts that file.',
);

/** Tries the checks. On a terminal it then offers the network or the loopback, if that is what one of them lacks. */
export async function tryChecks(project: Project, choices: TrialWishes): Promise<Finding[]> {
  if (choices.asks && !(await agrees(`Try the checks in ${choices.inCodex ? "Codex's" : 'the'} sandbox now?`, true)))
    return [];
  const { tried, findings } = await tryOnce(project, choices);
  if (!choices.asks) return findings;
  const lacksNetwork = findings.some(({ id }) => id === NETWORK_FINDING);
  if (lacksNetwork && (await agrees('Let checks use the network? Agents write the code that checks run.', false))) {
    const settings = look(project, LAYOUT.settings);
    applyChanges([{ ...settings, next: withKey(settings.text ?? '', 'network', true) }]);
    return (await tryOnce(project, choices)).findings;
  }
  if (choices.inCodex && choices.offersLoopback) await offerLoopback(project, tried, choices);
  return findings;
}
