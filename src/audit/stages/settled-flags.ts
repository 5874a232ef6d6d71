// Which of the run's earlier flags have lost their cause, so that nobody has to read them any more.

import { pathsIn } from '../../git/contents.ts';
import { toRaw } from '../../git/git.ts';
import { ignoredByTree } from '../../git/ignore-rules.ts';
import { pathsBetween } from '../../git/trees.ts';
import type { Command, Remedy } from '../../journal/results.ts';
import { identityOf, lacksService } from '../../journal/results.ts';
import { commandIn } from '../commands.ts';
import { runInCopy } from '../copies.ts';
import type { Finding } from '../findings/findings.ts';
import { findingOf, hasFailure } from '../findings/findings.ts';
import { AS_IT_IS } from '../judge/variant.ts';
import { hasUntestedStretch } from '../new-code/gaps.ts';
import { measured } from '../new-code/reach.ts';
import type { Facts, Stage } from '../stage.ts';
import { gainedSilencers } from './suppressions.ts';

const LEAST_SECONDS = 10;

/**
 * A command that a contract dropped is tried once more at the end, since the work may have met it all the same. It may
 * have been dropped because it never ends, so it gets twice as long as the audit's slowest command.
 */
async function passes({ auditor, rules, tree, results }: Facts, { run, dir }: Pick<Command, 'run' | 'dir'>) {
  const patience = Math.max(LEAST_SECONDS, ...results.map(({ ms }) => Math.ceil((2 * ms) / 1000)));
  const usual = commandIn(dir, rules.policy, run);
  const command = { ...usual, timeout: Math.min(usual.timeout, patience) };
  const result =
    results.find((other) => identityOf(other) === identityOf(command)) ??
    (rules.final && (await runInCopy(auditor, command, { tree, variant: AS_IT_IS })));
  return result?.outcome === 'pass' && !lacksService(result);
}

/** Only the final audit measures the whole run's code. A file whose coverage is not known stays flagged. */
function areTested(facts: Facts, paths: string[]): boolean {
  const statements = facts.code.sinceBaseline?.filter(({ file }) => paths.includes(file.path));
  if (!facts.rules.final || !statements) return false;
  const seen = measured(facts, statements);
  return seen.every(({ status }) => status !== 'unknown') && !hasUntestedStretch(seen);
}

async function holds(remedy: Remedy, facts: Facts, found: readonly Finding[], baseline: string): Promise<boolean> {
  const { auditor, rules, tree, withheld } = facts;
  const { repo } = auditor.project;
  switch (remedy.kind) {
    case 'passes':
      return passes(facts, remedy);
    case 'judged':
      return rules.criteria.some(({ text }) => text === remedy.text);
    case 'reviewed':
      return false;
    case 'clean':
      return rules.final !== undefined && !findingOf(found, 'unclean');
    case 'tested':
      return areTested(facts, remedy.paths) && (await areInPlace(facts, remedy.paths));
    case 'ignored': {
      // A snapshot keeps a file that has come to be ignored.
      const present = [...(await pathsIn(repo, tree)), ...withheld].filter((path) => remedy.paths.includes(path));
      return (await ignoredByTree(repo, tree, present.map(toRaw))).size === present.length;
    }
    case 'unsilenced':
      return !(await gainedSilencers(repo, baseline, tree, remedy.paths)) && (await areInPlace(facts, remedy.paths));
    case 'undone':
      return !(await pathsBetween(repo, baseline, tree)).some((path) => remedy.paths.includes(path));
  }
}

/** A file that was moved has taken its fault along. */
async function areInPlace({ auditor, tree }: Facts, paths: string[]): Promise<boolean> {
  const present = await pathsIn(auditor.project.repo, tree);
  return paths.every((path) => present.includes(path));
}

export const settledFlags: Stage = async (facts, found) => {
  const { run } = facts.rules;
  if (!run || hasFailure(found)) return [];
  const flags: string[] = [];
  for (const [flag, { until }] of Object.entries(run.flagDetails ?? {})) {
    if (until && (await holds(until, facts, found, run.baseline))) flags.push(flag);
  }
  return flags.length > 0 ? [{ kind: 'flags-settled', flags }] : [];
};
