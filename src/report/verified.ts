import type { AgentRole } from '../hosts/model-failure.ts';
import { withArtifacts } from '../journal/artifacts.ts';
import type { Entry, Move, Review, RolledBack } from '../journal/events.ts';
import { retirementFlag } from '../journal/fold-parts.ts';
import { type Audit, type ChangeList, type Criterion, hasPassed } from '../journal/results.ts';
import { type Round, type Run, roundList } from '../journal/state.ts';
import { capitalised, clip, indent, lines } from '../system/text.ts';
import { describeArtifacts } from './artifacts.ts';
import { describeChanges, describeOutcome, describeResult, isAllGreen, labelOf } from './describe.ts';
import { code, fenced, inline } from './markdown.ts';
import { closingBullets, itemBullets, progressBullet } from './plan.ts';
import { describeWorker } from './workers.ts';

const MAX_CLAIM = 500;

const MOVE_TITLES: Record<Move, string> = {
  rollback: 'Rolled back',
  undo: 'Rollback undone',
  redo: 'Rolled back again',
  contract: 'Unverified work set aside',
};

/** What one event adds to `verified.md`. The file is these pieces in order, so it only grows. */
export function renderEntry(entry: Entry, before: Run | null, after: Run): string {
  const section = (title: string, body = '') => `\n## ${title} (${entry.at.slice(0, 19)}Z)\n${body && `\n${body}\n`}`;
  switch (entry.type) {
    case 'opened':
      return opening(after);
    case 'ended': {
      const round = after.round as Round;
      return section(`Round ${round.n} — ${round.verdict.toUpperCase()}`, roundBody(round, after));
    }
    case 'said':
      return section('The user added', fenced(entry.text));
    case 'noted':
      return section('The user left a note', fenced(entry.text));
    case 'required':
      return section('The user requires', lines(...entry.done.map(criterion)));
    case 'planned':
      return section(
        entry.by === 'user' ? "The user's plan changed" : 'The manager revised its plan',
        itemBullets(after, entry.revision.changed),
      );
    case 'reopened':
      return section('Run reopened');
    case 'policy-changed':
      return section('The user changed the policy', `- Keys: ${entry.keys.join(', ')}`);
    case 'user-changes': {
      const more = entry.changed > entry.paths.length ? ` and ${entry.changed - entry.paths.length} more` : '';
      return section('The user changed files', `- Taken in as they are: ${entry.paths.map(code).join(', ')}${more}`);
    }
    case 'rolled-back':
      return section(MOVE_TITLES[entry.move], rollbackBody(entry, before as Run, after));
    case 'restored':
      return `${lines(
        '- The files are restored.',
        entry.policy && '- The policy went back with them.',
        entry.complete && '- The run is complete, on the tree that its final audit passed.',
      )}\n`;
    case 'flagged':
      return section('Flagged', bullets('Flag', [entry.flag]));
    case 'retired':
      return section(
        'Criteria retired',
        lines(bullets('Flag', entry.retire.map(retirementFlag)), progressBullet(after)),
      );
    case 'waived':
      return section(
        'Waivers for the final audit',
        bullets(
          'Waiver',
          entry.waivers.map(({ subject, reason }) => `${subject}: ${reason}`),
        ),
      );
    case 'final-audit': {
      const { audit } = entry;
      if (before?.finalAudit?.tree === audit.tree && hasPassed(before.finalAudit) && hasPassed(audit)) return '';
      const outcome = audit.cannotRun ? 'NOT RUN' : hasPassed(audit) ? 'PASS' : 'FAIL';
      const changed = audit.changed > 0 && `- Changed since the last checkpoint: ${changesOf(audit)}`;
      const reasons = audit.cannotRun ? bullets('Reason', [audit.cannotRun]) : failures(audit);
      const remarks = [bullets('Fact', audit.facts ?? []), bullets('Flag', audit.flags)];
      return section(`Final audit — ${outcome}`, lines(changed, results(audit), reasons, ...remarks));
    }
    case 'reviewed':
      return section(`Review — ${entry.review.verdict.toUpperCase()}`, reviewBody(entry.review));
    case 'used': {
      const body = newWorkers((before as Run).workers, after.workers);
      return body && section(entry.round === null ? 'Agents' : `Agents from round ${entry.round} on`, body);
    }
    case 'paused': {
      const label = ['blocked', 'ask'].includes(entry.pause.cause)
        ? `The manager's claim (${entry.pause.cause})`
        : 'Reason';
      return section('Run paused', bullets(label, [entry.pause.why]));
    }
    case 'resumed':
      return section('Run resumed');
    case 'completed': {
      const flags = after.flagged > 0 && `- Flags raised along the way: ${after.flagged}`;
      const outcome = inline(capitalised(describeOutcome(after.finalAudit as Audit, true)));
      return section('Run complete', lines(`- ${outcome} on checkpoint ${code(entry.checkpoint.commit)}`, flags));
    }
    case 'abandoned':
      return section('Run abandoned', bullets('Reason', [entry.why]));
    default:
      return '';
  }
}

/** Models read this file, so it names a worker only when a role changes hands, and none while Codex does all. */
function newWorkers(before: Run['workers'], { roles, onlyCodex }: Run['workers']): string {
  if (onlyCodex) return '';
  const isNew = (role: string) => before.onlyCodex || roles[role as AgentRole] !== before.roles[role as AgentRole];
  return Object.entries(roles)
    .filter(([role]) => isNew(role))
    .map(([role, worker]) => `- ${capitalised(role)}: ${describeWorker(worker, { agent: inline, model: code })}`)
    .join('\n');
}

function bullets(label: string, items: string[]): string {
  return items.map((item) => `- ${label}: ${inline(item)}`).join('\n');
}

function criterion({ kind, id, type, text, byUser }: Criterion): string {
  return `- ${kind} ${id}${byUser ? ", the user's own" : ''}: ${type === 'run' ? code(text) : `for the reviewer to judge: ${inline(text)}`}`;
}

function opening(run: Run): string {
  const checks = (when: string) =>
    run.policy.checks.flatMap(({ on, run }) => (on === when ? code(run) : [])).join(', ');
  const paragraphs = [
    `# Verified state: ${inline(clip(run.goal, 200))}`,
    `Run ${run.id}. The lh-codex-kit hooks write this file from commands that they ran, and undo any other edit.`,
    '<!-- markdownlint-disable-file --><!-- cspell:disable -->',
    '## Request',
    fenced(run.request),
    ...(run.earlier.length > 0 ? ['Earlier in the session the user said:', ...run.earlier.map(fenced)] : []),
    '## Done when',
    lines(
      ...run.criteria.map(criterion),
      `- checks after every round: ${checks('round') || "none, so only the contracts' commands are checked"}`,
      checks('final') && `- checks in the final audit only: ${checks('final')}`,
      bullets('Flag', run.flags),
    ),
    ...(run.plan.items.length > 0 ? ['## Plan', itemBullets(run, run.plan.items)] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function changesOf({ changes, changed }: ChangeList): string {
  return describeChanges(changes, changed, code);
}

function results(audit: Audit): string {
  return lines(
    ...audit.results.map((result) => `- ${inline(labelOf(result))}: ${code(result.run)} ${describeResult(result)}`),
    ...withArtifacts(audit.results).map(
      (result) => `- Artifacts of ${inline(labelOf(result))}: ${describeArtifacts(result.artifacts, code, 'logs')}`,
    ),
    hasPassed(audit) && !isAllGreen(audit) && `- Outcome: ${inline(describeOutcome(audit))}`,
  );
}

function failures(audit: Audit): string {
  return lines(
    ...audit.failures.flatMap(({ text, evidence }) => [
      `- Reason: ${inline(text)}`,
      evidence && indent(fenced(evidence)),
    ]),
  );
}

function roundBody(
  { n, contract, accept, audit, reasons, flags, claim, saved, verdict, repairs, closes }: Round,
  run: Run,
): string {
  const added =
    contract.done.length > 0 ? run.criteria.filter(({ kind, round }) => kind === 'done' && round === n) : [];
  const unrun = accept.filter(({ id }) => !audit?.results.some(({ name }) => name === id));
  return lines(
    `- ${contract.investigate ? 'Question' : 'Step'}: ${inline(contract.step)}`,
    ...added.map(criterion),
    bullets("The manager's claim, to remember", contract.remember ?? []),
    audit && `- Files changed: ${changesOf(audit.own ?? audit)}`,
    audit?.own && `- With the unverified work before it: ${changesOf(audit)}`,
    audit && results(audit),
    ...unrun.map((item) => `${criterion(item)}${item.type === 'run' ? ' not run' : ''}`),
    verdict === 'fail' && audit ? failures(audit) : bullets('Reason', reasons),
    bullets('Fact', audit?.facts ?? []),
    bullets('Flag', flags),
    closes && closingBullets(run, closes),
    repairs > 0 && `- Times sent back to repair: ${repairs}`,
    claim &&
      `- The executor's claim (not evidence):${verdict === 'reported' ? `\n${indent(fenced(claim))}` : ` ${inline(clip(claim, MAX_CLAIM))}`}`,
    saved &&
      verdict !== 'reported' &&
      `- ${verdict === 'pass' ? 'Checkpoint' : 'Attempt kept as'}: ${code(saved.commit)}`,
  );
}

function reviewBody({ scope, tree, verdict, findings, artifacts }: Review): string {
  return lines(
    `- About: ${scope === 'final' ? 'the whole run' : 'the last round'}, on tree ${code(tree)}`,
    bullets(verdict === 'unreviewed' ? 'Reason' : "The reviewer's judgement (not a check)", findings),
    artifacts && `- Screenshots: ${describeArtifacts(artifacts, code, 'logs')}`,
  );
}

function rollbackBody(entry: RolledBack, before: Run, after: Run): string {
  const { move, to, saved, changes, changed, dropped, regained } = entry;
  const idsOf = (criteria: Criterion[], others: Criterion[]) => {
    const held = new Set(others.map(({ id }) => id));
    return criteria.flatMap(({ id }) => (held.has(id) ? [] : [id])).join(', ');
  };
  const [lapsed, revived] = [idsOf(before.criteria, after.criteria), idsOf(after.criteria, before.criteria)];
  return lines(
    `- ${move === 'contract' ? 'The contract (`from: verified`)' : 'The user'} took the tree to ${to}`,
    `- Files changed: ${describeChanges(changes, changed, code)}`,
    dropped.length > 0 && `- Rolled back, and no longer verified: ${roundList(dropped)}`,
    regained.length > 0 && `- No longer rolled back: ${roundList(regained)}`,
    lapsed && `- Criteria no longer in force: ${lapsed}`,
    revived && `- Criteria in force again: ${revived}`,
    progressBullet(after),
    before.status === 'complete' && after.finalAudit === null && '- The run is no longer complete',
    `- The tree before this is kept as: ${code(saved.commit)}`,
  );
}
