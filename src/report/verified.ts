// The layout of `verified.md`. The file is one piece for each milestone, in order, so it only grows.
import { withArtifacts } from '../journal/artifacts.ts';
import type { Move, Review } from '../journal/events.ts';
import { retirementFlag } from '../journal/flags.ts';
import type { Step } from '../journal/history.ts';
import type { ChangeList, Criterion } from '../journal/results.ts';
import { roundList } from '../journal/state.ts';
import { capitalised, clip, indent, lines } from '../system/text.ts';
import { describeArtifacts } from './artifacts.ts';
import { type AuditReport, verdictWord } from './audit.ts';
import { describeChanges, describeResult, labelOf } from './describe.ts';
import { code, fenced, inline } from './markdown.ts';
import { type Milestone, milestoneOf, type Opening, type Rollback, type RoundEnd } from './milestones.ts';
import { describeState, type PlanReport } from './plan.ts';
import type { RunReport } from './run.ts';
import { describeWorker } from './workers.ts';

const MAX_CLAIM = 500;
const SETTLED = 'No longer flagged';

const MOVE_TITLES: Record<Move, string> = {
  rollback: 'Rolled back',
  undo: 'Rollback undone',
  redo: 'Rolled back again',
  contract: 'Unverified work set aside',
};

/** The whole file. */
export const verifiedText = ({ timeline }: RunReport): string =>
  timeline.map((item) => (item.type === 'call-ended' ? '' : render(item))).join('');

/** What one event adds to it. */
export function verifiedAddition(step: Step): string {
  const milestone = milestoneOf(step);
  return milestone ? render(milestone) : '';
}

function render(item: Milestone): string {
  const section = (title: string, body = '') => `\n## ${title} (${item.at.slice(0, 19)}Z)\n${body && `\n${body}\n`}`;
  switch (item.type) {
    case 'opened':
      return opening(item);
    case 'started':
      return '';
    case 'ended':
      return section(`Round ${item.round.n} — ${item.round.verdict.toUpperCase()}`, roundBody(item));
    case 'said':
      return section(item.quoted ? "The user passed on others' text" : 'The user added', fenced(item.text));
    case 'noted':
      return section('The user left a note', fenced(item.text));
    case 'required':
      return section('The user requires', lines(...item.done.map(criterion)));
    case 'planned':
      return section(
        item.by === 'user' ? "The user's plan changed" : 'The manager revised its plan',
        planBody(item.plan),
      );
    case 'reopened':
      return section('Run reopened');
    case 'taken-back':
      return section('The user took their follow-up back', '- The run is complete, as it was before it was reopened.');
    case 'summed-up':
      return section("The manager's closing message (not evidence)", fenced(item.text));
    case 'off-branch':
      return section('Not on the branch', bullets('Reason', [item.why]));
    case 'policy-changed':
      return section('The user changed the policy', `- Keys: ${item.keys.join(', ')}`);
    case 'user-changes': {
      const more = item.changed > item.paths.length ? ` and ${item.changed - item.paths.length} more` : '';
      return section('The user changed files', `- Taken in as they are: ${item.paths.map(code).join(', ')}${more}`);
    }
    case 'rolled-back':
      return section(MOVE_TITLES[item.move], rollbackBody(item));
    case 'restored':
      return `${lines(
        '- The files are restored.',
        item.policy && '- The policy went back with them.',
        item.complete && '- The run is complete, on the tree that its final audit passed.',
      )}\n`;
    case 'flagged':
      return section('Flagged', bullets('Flag', [item.flag]));
    case 'retired':
      return section('Criteria retired', lines(bullets('Flag', item.retire.map(retirementFlag)), progress(item.plan)));
    case 'waived': {
      const waivers = item.waivers.map(({ subject, reason }) => `${subject}: ${reason}`);
      return section('Waivers for the final audit', bullets('Waiver', waivers));
    }
    case 'final-audit':
      return section(`Final audit — ${verdictWord(item.audit)}`, finalAuditBody(item.audit));
    case 'reviewed':
      return section(`Review — ${item.review.verdict.toUpperCase()}`, reviewBody(item.review));
    case 'workers': {
      const named = item.roles.map(
        ([role, worker]) => `- ${capitalised(role)}: ${describeWorker(worker, { agent: inline, model: code })}`,
      );
      return section(item.round === null ? 'Agents' : `Agents from round ${item.round} on`, lines(...named));
    }
    case 'paused': {
      const { cause, why } = item.pause;
      const label = cause === 'blocked' || cause === 'ask' ? `The manager's claim (${cause})` : 'Reason';
      return section('Run paused', bullets(label, [why]));
    }
    case 'resumed':
      return section('Run resumed');
    case 'completed': {
      const flags = item.flagged > 0 && `- Flags raised along the way: ${item.flagged}`;
      return section(
        'Run complete',
        lines(`- ${inline(capitalised(item.outcome))} on checkpoint ${code(item.commit)}`, flags),
      );
    }
    case 'abandoned':
      return section('Run abandoned', bullets('Reason', [item.why]));
  }
}

function bullets(label: string, items: string[]): string {
  return items.map((item) => `- ${label}: ${inline(item)}`).join('\n');
}

function criterion({ kind, id, type, text, byUser }: Criterion): string {
  return `- ${kind} ${id}${byUser ? ", the user's own" : ''}: ${type === 'run' ? code(text) : `for the reviewer to judge: ${inline(text)}`}`;
}

const progress = ({ words }: PlanReport) => words && `- ${words}`;

function planBody(plan: PlanReport): string {
  return lines(
    plan.file !== null && `- The user's file: ${code(plan.file)}`,
    ...plan.items.map(
      (item) =>
        `- ${item.id} (${item.by}, ${describeState(item)}): ${item.under ? `${inline(item.under)} > ` : ''}${inline(item.text)}`,
    ),
    progress(plan),
  );
}

function opening({ id, goal, request, earlier, criteria, checks, flags, plan }: Opening): string {
  const checksOn = (when: string) => checks.flatMap(({ on, run }) => (on === when ? code(run) : [])).join(', ');
  const paragraphs = [
    `# Verified state: ${inline(clip(goal, 200))}`,
    `Run ${id}. The lh-codex-kit hooks write this file from commands that they ran, and undo any other edit.`,
    '<!-- markdownlint-disable-file --><!-- cspell:disable -->',
    '## Request',
    fenced(request),
    ...(earlier.length > 0 ? ['Earlier in the session the user said:', ...earlier.map(fenced)] : []),
    '## Done when',
    lines(
      ...criteria.map(criterion),
      `- checks after every round: ${checksOn('round') || "none, so only the contracts' commands are checked"}`,
      checksOn('final') && `- checks in the final audit only: ${checksOn('final')}`,
      bullets('Flag', flags),
    ),
    ...(plan.items.length > 0 ? ['## Plan', planBody(plan)] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

const changesOf = ({ changes, changed }: ChangeList): string => describeChanges(changes, changed, code);

function resultBullets({ results, outcome, allGreen }: AuditReport): string {
  return lines(
    ...results.map((result) => `- ${inline(labelOf(result))}: ${code(result.run)} ${describeResult(result)}`),
    ...withArtifacts(results).map(
      (result) => `- Artifacts of ${inline(labelOf(result))}: ${describeArtifacts(result.artifacts, code, 'logs')}`,
    ),
    outcome && !allGreen && `- Outcome: ${inline(outcome)}`,
  );
}

function failureBullets({ failures }: AuditReport): string {
  return lines(
    ...failures.flatMap(({ text, evidence }) => [`- Reason: ${inline(text)}`, evidence && indent(fenced(evidence))]),
  );
}

function finalAuditBody(audit: AuditReport): string {
  return lines(
    audit.changed > 0 && `- Changed since the last checkpoint: ${changesOf(audit)}`,
    resultBullets(audit),
    audit.verdict === 'not-run' ? bullets('Reason', audit.reasons) : failureBullets(audit),
    bullets('Fact', audit.facts),
    bullets('Flag', audit.flags),
    bullets(SETTLED, audit.settled),
  );
}

function roundBody({ round, done, plan }: RoundEnd): string {
  const { contract, accept, audit, reasons, flags, claim, commit, verdict, repairs } = round;
  const unrun = accept.filter(({ id }) => !audit?.results.some(({ name }) => name === id));
  return lines(
    `- ${contract.investigate ? 'Question' : 'Step'}: ${inline(contract.step)}`,
    ...done.map(criterion),
    bullets("The manager's claim, to remember", contract.remember ?? []),
    audit && `- Files changed: ${changesOf(audit.own ?? audit)}`,
    audit?.own && `- With the unverified work before it: ${changesOf(audit)}`,
    audit && resultBullets(audit),
    ...unrun.map((item) => `${criterion(item)}${item.type === 'run' ? ' not run' : ''}`),
    verdict === 'fail' && audit ? failureBullets(audit) : bullets('Reason', reasons),
    bullets('Fact', audit?.facts ?? []),
    bullets('Flag', flags),
    bullets(SETTLED, audit?.settled ?? []),
    ...(plan?.items ?? []).map((item) => `- Item ${item.id} (${describeState(item)}): ${inline(clip(item.text, 100))}`),
    plan && progress(plan),
    repairs > 0 && `- Times sent back to repair: ${repairs}`,
    claim &&
      `- The executor's claim (not evidence):${verdict === 'reported' ? `\n${indent(fenced(claim))}` : ` ${inline(clip(claim, MAX_CLAIM))}`}`,
    commit && verdict !== 'reported' && `- ${verdict === 'pass' ? 'Checkpoint' : 'Attempt kept as'}: ${code(commit)}`,
  );
}

function reviewBody({ scope, tree, verdict, findings, artifacts }: Review): string {
  return lines(
    `- About: ${scope === 'final' ? 'the whole run' : 'the last round'}, on tree ${code(tree)}`,
    bullets(verdict === 'unreviewed' ? 'Reason' : "The reviewer's judgement (not a check)", findings),
    artifacts && `- Screenshots: ${describeArtifacts(artifacts, code, 'logs')}`,
  );
}

function rollbackBody(rollback: Rollback): string {
  const { move, to, saved, dropped, regained, lapsed, revived } = rollback;
  return lines(
    `- ${move === 'contract' ? 'The contract (`from: verified`)' : 'The user'} took the tree to ${to}`,
    `- Files changed: ${changesOf(rollback)}`,
    dropped.length > 0 && `- Rolled back, and no longer verified: ${roundList(dropped)}`,
    regained.length > 0 && `- No longer rolled back: ${roundList(regained)}`,
    lapsed.length > 0 && `- Criteria no longer in force: ${lapsed.join(', ')}`,
    revived.length > 0 && `- Criteria in force again: ${revived.join(', ')}`,
    progress(rollback.plan),
    rollback.undoesCompletion && '- The run is no longer complete',
    `- The tree before this is kept as: ${code(saved.commit)}`,
  );
}
