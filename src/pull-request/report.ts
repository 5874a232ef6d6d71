// A run as the body of a pull request.

import { basename, isAbsolute } from 'node:path';
import { withArtifacts } from '../journal/artifacts.ts';
import type { CommandResult } from '../journal/results.ts';
import type { Project } from '../project/project.ts';
import { describeArtifacts } from '../report/artifacts.ts';
import { describeAmount } from '../report/calls.ts';
import { describeResult, labelOf } from '../report/describe.ts';
import { code, fenced, inert } from '../report/markdown.ts';
import { describeGaps, describeNewCode } from '../report/new-code.ts';
import { criterionText, headline, notDone, type Quoting } from '../report/outcome.ts';
import { describeState } from '../report/plan.ts';
import type { RoundReport } from '../report/round.ts';
import { type RunReport, roundsThatCountAs } from '../report/run.ts';
import { whoDidWhat } from '../report/workers.ts';
import { capitalised, clip, clipBytes, count, lines, oneLine } from '../system/text.ts';
import { describeTip, type LeftOut, leftOutItems } from './left-out.ts';

/** The bytes that each section may take. With the headline they stay under GitHub's limit of 65,536 characters. */
const ROOM = {
  request: 8000,
  plan: 6000,
  notDone: 5000,
  waivers: 7000,
  flags: 9000,
  dependencies: 3000,
  newCode: 4000,
  final: 5000,
  rounds: 9000,
  leftOut: 4000,
};

const words = (text: string, limit = 400): string => inert(clip(oneLine(text), Math.min(limit, 600)));
const command = (text: string): string => code(clip(text, 300));
const QUOTE: Quoting = { words, command };

const bullet = (text: string): string => `- ${text}`;
const sizeOf = (blocks: string[]): number => blocks.reduce((sum, block) => sum + Buffer.byteLength(block) + 1, 0);

/** As many whole blocks as fit, out of `total`. One that is cut could leave a span of code open. */
function section(title: string, blocks: string[], room: number, total = blocks.length, all = 'log'): string | false {
  let used = 0;
  const shown = blocks.filter((block) => {
    used += sizeOf([block]);
    return used <= room;
  });
  const rest = total > shown.length && `\n${total - shown.length} more did not fit here. \`${all}\` has them all.`;
  return total > 0 && lines(`## ${title}\n`, ...shown, rest);
}

function request({ request, followUps, plan: { file } }: RunReport): string[] {
  // A worktree knows its plan by a path in the user's own checkout, which is nothing to publish.
  const shown = (text: string, bytes: number) =>
    fenced(clipBytes(file && isAbsolute(file) ? text.split(file).join(basename(file)) : text, bytes));
  return [shown(request, ROOM.request * 0.6), ...followUps.map((text) => `\nAdded later:\n\n${shown(text, 1000)}`)];
}

function unfinished(run: RunReport): string[] {
  return [
    ...notDone(run, QUOTE),
    ...(run.followUpIgnored ? ['No round ran for the last follow-up.'] : []),
    ...run.unreadNotes.map((text) => `A note that no round has had: ${words(text)}`),
  ];
}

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

export function leftOutSection(project: Project, branch: LeftOut): string | false {
  const title = `Not on the branch ${command(branch.name)}, though the checks ran with it`;
  const items = branch.problem ? [`Not known: ${words(branch.problem)}`] : leftOutItems(project, branch, command);
  const tip = describeTip(project, branch);
  const listed = section(title, items.map(bullet), ROOM.leftOut, items.length, 'status --json');
  return listed && lines(listed, tip && `\n${words(tip, 600)}`);
}

export function reportText(run: RunReport, leftOut: string | false = false): string {
  const list = (title: string, items: string[], room: number, total?: number) =>
    section(title, items.map(bullet), room, total);
  const parts = [
    headline(run, QUOTE),
    section('Request', request(run), ROOM.request),
    plan(run),
    list('Not done', unfinished(run), ROOM.notDone),
    leftOut,
    list('Waivers', waivers(run), ROOM.waivers),
    list(
      'Flags',
      run.flags.map((flag) => words(capitalised(flag), 600)),
      ROOM.flags,
      run.flagged,
    ),
    list(
      'New dependencies',
      run.dependencies.map(({ name, manifest }) => `${command(name)} in ${command(manifest)}`),
      ROOM.dependencies,
    ),
    list('New code', newCode(run), ROOM.newCode),
    list('Final audit', finalAudit(run), ROOM.final),
    section('Passed rounds', passedRounds(run), ROOM.rounds) || 'No round has passed.',
    list('Who worked', whoDidWhat(run, { agent: inert, model: code }), 2000),
    list('Cost', cost(run), 1000),
    `From lh-codex-kit's record of run ${code(run.id)}. Hooks ran the commands; a model wrote the steps and the reasons.`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
