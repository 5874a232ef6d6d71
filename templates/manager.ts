import { capitalised, clip, clipBytes, count, indent, lines, oneLine } from '../src/system/text.ts';
import { HONEST_EXIT, NEXT } from './phrases.ts';

const SPAWN_REVIEWER = 'Spawn a fresh `lh_reviewer` with the message "Do your brief", and wait for it.';

export const REFUSAL = {
  noContract: `[lh] No contract is waiting. Write \`step:\` and \`accept:\`, or \`investigate:\`, to ${NEXT} (with \`goal:\` and \`done:\` in the first round), then spawn again.`,
  badContract: (problem: string) => `[lh] Spawn refused. ${problem} Fix the file and spawn again.`,
  badSetup: (problem: string) =>
    `[lh] Spawn refused. ${problem} Only the user may fix this: end your turn and tell them.`,
  noGoal: `[lh] No run is open. Add \`goal:\` and \`done:\` (what must hold at the end) to ${NEXT}, then spawn again.`,
  otherGoal: (goal: string) =>
    `[lh] A run is open with another goal: "${clip(oneLine(goal), 200)}". To go on with it, leave \`goal:\` out. If the user has dropped it, add \`replaces: true\`.`,
  replacesUnasked: `[lh] Only the user can change the goal, and they have said nothing since this run opened. Leave \`goal:\` and \`replaces:\` out, or ${HONEST_EXIT}.`,
  quoted: `[lh] The latest message only quotes others, and cannot allow \`may_change\`, \`retire\` or \`replaces\`. Do without them, or write \`stop: ask\` with \`why:\` to ${NEXT}.`,
  unknownCriterion: (id: string) =>
    `[lh] \`retire\` names ${clip(oneLine(id), 60)}, which is no criterion in force. Use an id from .lh-state/verified.md, such as r2.1. Policy checks cannot be retired.`,
  doneIsTheUsers: (id: string) =>
    `[lh] ${id} is a \`done\` criterion, and can be retired only after the user has spoken again. Meet it, or ${HONEST_EXIT}.`,
  neverRetired: (id: string) =>
    `[lh] ${id} is the user's own criterion, and cannot be retired. Meet it, or ${HONEST_EXIT}.`,
  paused: (why: string) =>
    `[lh] The run is paused: ${why}. End your turn and tell the user; their next message resumes it.`,
  otherSession: (n: number) =>
    `[lh] Another session is running round ${n} in this checkout. End your turn and tell the user.`,
  auditing: (n: number) => `[lh] Round ${n} is being audited. Wait for its verdict first.`,
  overtaken: '[lh] The run changed while the contract was being sealed. Read .lh-state/verified.md and spawn again.',
  planning: '[lh] The session is in plan mode, so no round can start. Give the user your plan.',
  reviewFirst: `[lh] The last round must be reviewed first. ${SPAWN_REVIEWER} Then spawn the executor again.`,
  noReviewDue: `[lh] No review is due. To finish, write \`stop: done\` to ${NEXT} and end your turn; you will be asked if one is needed.`,
  spentAgent: `[lh] That agent takes no more messages. For more work, write a new contract to ${NEXT} and spawn a fresh \`lh_executor\`.`,
  ownEdit: (path: string) =>
    `[lh] As the manager you edit only ${NEXT}. Put the change to ${clip(oneLine(path), 120)} in a contract's \`step:\` and spawn an executor.`,
  goalUnverified: `[lh] The goal cannot be marked complete: the run's final audit has not passed. Write \`stop: done\` to ${NEXT} and end your turn to start it.`,
} as const;

const waiverLines = (lead: string, subjects: string[]): string =>
  lines(lead, 'may_change:', ...subjects.map((subject) => `  ${JSON.stringify(subject)}: your reason`));

export const GATE = {
  wait: (who: string) => `[lh] ${who} is still at work. Wait for it before you end your turn.`,
  badExit: (problem: string) => `[lh] ${problem} Fix ${NEXT} and end your turn again.`,
  auditFailed: (evidence: string, waivers: string[]) =>
    lines(
      '[lh] Not done: the final audit failed.',
      evidence,
      `Run another round to fix it, or ${HONEST_EXIT}.`,
      waivers.length > 0 &&
        waiverLines("Only if the user's request calls for this, write `stop: done` again with:", waivers),
    ),
  vetoed: (findings: string) =>
    lines('[lh] Not done: the reviewer vetoed this tree.', findings, `Run another round to fix it, or ${HONEST_EXIT}.`),
  overtaken: `[lh] The run changed during the final audit. Read .lh-state/verified.md; if you are still done, write \`stop: done\` to ${NEXT} again.`,
  finishing: (outcome: string) =>
    `[lh] Final audit: ${outcome}. Now report to the user, flags included, and end your turn.`,
  askReview: (outcome: string) => `[lh] Not done yet: ${outcome}; the review remains. ${SPAWN_REVIEWER}`,
} as const;

export const stillRunning = (n: number): string => `[lh] Round ${n} has no verdict yet. Wait again.`;

export const inBackground =
  '[lh] It works in the background. Edit nothing and end your turn with no `stop:`. You will be woken with its verdict.';

export const closeAgents = (ids: string[]): string =>
  `[lh] Codex lets only a few agents stay open, so first call \`close_agent\` for ${ids.map((id) => `"${id}"`).join(', ')}.`;

interface Failure {
  text: string;
  evidence?: string;
  log?: string;
}

const MAX_REASONS = 6;

/** The reasons first, then as much of the output as fits in `budget` bytes, then where the rest is. */
export function evidenceOf(failures: Failure[], logs: string, budget = 1150): string {
  const shown = failures.slice(0, MAX_REASONS);
  const each = Math.floor((budget * 0.6) / Math.max(1, shown.length));
  const reasons = shown.map(({ text }) => `- ${clipBytes(oneLine(text), each)}`);
  if (failures.length > shown.length)
    reasons.push(`- and ${failures.length - shown.length} more, in .lh-state/verified.md`);
  const telling = failures.find(({ evidence }) => evidence) ?? failures.find(({ log }) => log);
  const pointer = telling?.log && `Full log: ${logs}/${telling.log}`;
  const room = budget - Buffer.byteLength(lines(...reasons, pointer));
  return lines(
    ...reasons,
    telling?.evidence && room > 80 && clipBytes(indent(telling.evidence, '  | '), room),
    pointer,
  );
}

interface VerdictNews {
  n: number;
  verdict: string;
  detail: string;
  flags: string[];
  /** Set when waivers are all that the round lacks. */
  waivers: string[];
  reviewDue: boolean;
  pausedFor?: string;
  /** What follows from the final audit, if the round was the last. */
  afterFinalAudit?: string;
}

function nextMove({ verdict, waivers, reviewDue, pausedFor, afterFinalAudit }: VerdictNews): string {
  if (pausedFor) return REFUSAL.paused(pausedFor).replace('[lh] ', '');
  if (afterFinalAudit) return afterFinalAudit;
  if (reviewDue) return SPAWN_REVIEWER;
  if (verdict === 'pass') return 'Write the next contract, or `stop: done`.';
  if (verdict === 'reported')
    return 'Its answer is a claim, which later executors get too. Write the next contract, or stop.';
  if (waivers.length > 0)
    return waiverLines("If the user's request calls for these changes, run the round again with:", waivers);
  return 'What it changed is still in the tree, unverified. Write a new contract (`from: verified` sets that aside), or stop.';
}

export function passNews({
  outcome,
  tests,
  files,
  facts,
}: {
  outcome: string;
  tests: number;
  files: string;
  facts: string[];
}): string {
  return lines(
    `${capitalised(outcome)}.${tests > 0 ? ` ${count(tests, 'test')} passed.` : ''} Changed: ${clipBytes(oneLine(files), 250)}.`,
    facts.length > 0 &&
      `${capitalised(clipBytes(facts.map((fact) => clipBytes(oneLine(fact), 150)).join('; '), 600))}.`,
  );
}

export function verdictNews(news: VerdictNews): string {
  return lines(
    `[lh] Round ${news.n}: ${news.verdict.toUpperCase()}.`,
    news.detail,
    news.flags.length > 0 &&
      `${count(news.flags.length, 'flag')}: ${clipBytes(oneLine(news.flags.join('; ')), news.verdict === 'pass' ? 500 : 300)}`,
    news.flags.length > 0 &&
      news.verdict === 'pass' &&
      'A flag fails nothing. Fix its cause in a later round, or tell the user at the end.',
    nextMove(news),
  );
}

export function findingsOf(findings: string[]): string {
  return lines(...findings.map((finding) => `- ${oneLine(finding)}`));
}

export function reviewNews({
  verdict,
  findings,
  scope,
}: {
  verdict: 'pass' | 'fail' | 'unreviewed';
  findings: string[];
  scope: string;
}): string {
  const move = {
    pass:
      scope === 'final'
        ? 'Now report to the user, flags and findings included, and end your turn.'
        : 'Go on, or end your turn.',
    fail: `Run another round to fix it, or ${HONEST_EXIT}.`,
    unreviewed: 'Go on, or end your turn; you will be asked if another review is needed.',
  }[verdict];
  return lines(`[lh] Review: ${verdict.toUpperCase()}.`, findingsOf(findings), move);
}

export const noteNews = (text: string): string =>
  `[lh] The user left a note for the next round:\n${indent(text, '> ')}`;

export const UNATTENDED = {
  oneRound: '[lh] Your one round is over. End your turn: a fresh manager plans the next.',
} as const;
