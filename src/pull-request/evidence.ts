// The folded part of a pull request's body.

import { withArtifacts } from '../journal/artifacts.ts';
import type { CommandResult } from '../journal/results.ts';
import { describeArtifacts } from '../report/artifacts.ts';
import { describeAmount } from '../report/calls.ts';
import { describeResult, labelOf } from '../report/describe.ts';
import { code, inert } from '../report/markdown.ts';
import { describeGaps, describeNewCode } from '../report/new-code.ts';
import { criterionText } from '../report/outcome.ts';
import { describeState } from '../report/plan.ts';
import type { RoundReport } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import { roundsThatCountAs } from '../report/run.ts';
import { whoDidWhat } from '../report/workers.ts';
import { capitalised, count, lines } from '../system/text.ts';
import { bullet, command, flagItems, list, paragraphs, QUOTE, ROOM, section, sizeOf, words } from './sections.ts';

/** What a reader must not miss comes first, in case not all fit. */
function plan({ plan: { items, words: title = '' } }: RunReport): string | false {
  const listed = (['open', 'dropped', 'done'] as const).flatMap((wanted) =>
    items.filter(({ state }) => state === wanted),
  );
  const rows = listed.map((item) =>
    bullet(`${words(item.text, 200)} (${item.id}, the ${item.by}'s, ${describeState(item)})`),
  );
  return section(title, rows, ROOM.plan);
}

function waivers(run: RunReport): string[] {
  const items = run.waivers.map(
    ({ by, subject, reason }) =>
      `${by === 'exit' ? 'Final audit' : `Round ${by}`}: ${command(subject)}: ${words(reason)}`,
  );
  return [...new Set(items)];
}

function newCode(run: RunReport): string[] {
  const held = describeNewCode(run.newCode);
  return held ? [held, ...describeGaps(run.newCode)].map((text) => words(capitalised(text))) : [];
}

const resultText = (result: CommandResult): string =>
  `${words(labelOf(result), 80)}: ${command(result.run)} ${describeResult({ ...result, reused: undefined })}`;

const artifactTexts = (results: CommandResult[]): string[] =>
  withArtifacts(results).map(
    (result) =>
      `Artifacts of ${words(labelOf(result), 80)}: ${describeArtifacts(result.artifacts, code, undefined, 5)}`,
  );

function finalAudit(run: RunReport): string[] {
  if (run.status !== 'complete' || !run.finalAudit) return [];
  const { results, facts } = run.finalAudit;
  const accepts = results.filter(({ kind }) => kind === 'accept');
  const isReviewed = run.review?.scope === 'final' && run.review.verdict === 'pass';
  const shots = isReviewed && run.review?.artifacts;
  return [
    ...results.filter(({ kind }) => kind !== 'accept').map(resultText),
    ...(accepts.length > 0 ? [`${count(accepts.length, 'accept command')} of the rounds passed again`] : []),
    ...artifactTexts(results.filter(({ kind }) => kind !== 'accept')),
    ...facts.map((fact) => `Fact: ${words(fact)}`),
    isReviewed
      ? 'A reviewing model passed the work. That is a judgement, not a check.'
      : 'No model reviewed the whole.',
    ...(shots ? [`The reviewer's screenshots: ${describeArtifacts(shots, code, undefined, 5)}`] : []),
    ...run.judged.map((item) => `Left to the reviewer: ${criterionText(item, 'not checked by a command', QUOTE)}`),
  ];
}

/** With its evidence while there is room for that of all. */
function passedRounds(run: RunReport): string[] {
  const passed = roundsThatCountAs(run, 'passed');
  const brief = ({ n, step }: RoundReport, limit: number) => bullet(`**Round ${n}:** ${words(step, limit)}`);
  const full = passed.map((round) => {
    const { results = [], facts = [] } = round.audit ?? {};
    const evidence = [
      ...results.filter(({ kind }) => kind !== 'check').map(resultText),
      ...artifactTexts(results),
      ...facts.map((fact) => `Fact: ${words(fact)}`),
      `Outcome: ${words(round.outcome ?? '')}`,
    ];
    return lines(brief(round, 400), ...evidence.map((text) => `  ${bullet(text)}`));
  });
  return sizeOf(full) <= ROOM.rounds ? full : passed.map((round) => brief(round, 100));
}

const TALLIES = [
  ['passed', 'passed'],
  ['not-passed', 'did not pass'],
  ['investigation', 'only investigated'],
  ['rolled-back', 'rolled back'],
] as const;

function cost(run: RunReport): string[] {
  const { roles, ...all } = run.usage;
  const kinds = TALLIES.flatMap(([kind, what]) => {
    const amount = roundsThatCountAs(run, kind).length;
    return amount > 0 ? `${amount} ${what}` : [];
  });
  const byRole = Object.entries(roles).flatMap(([role, { tokens }]) =>
    tokens > 0 ? `${role}s ${tokens.toLocaleString('en-US')}` : [],
  );
  return [
    `${count(run.rounds.length, 'round')}${kinds.length > 0 ? `: ${kinds.join(', ')}` : ''}`,
    all.tokens > 0 ? `${describeAmount(all)} (tokens of ${byRole.join(', ')})` : 'Tokens and time are not on record.',
  ];
}

export function evidence(run: RunReport): string {
  return paragraphs(
    list('Final audit', finalAudit(run), ROOM.final),
    list('New code', newCode(run), ROOM.newCode),
    section('Passed rounds', passedRounds(run), ROOM.rounds),
    plan(run),
    list('Waivers', waivers(run), ROOM.waivers),
    list('Flags about the machine that ran it', flagItems(run.localFlags), ROOM.small),
    list('Who worked', whoDidWhat(run, { agent: inert, model: code }), ROOM.small),
    list('Cost', cost(run), ROOM.small),
    `From lh-codex-kit's record of run ${code(run.id)}. Hooks ran the commands; a model wrote the steps and the reasons.`,
  );
}
