// A run as the body of a pull request.

import { basename, isAbsolute } from 'node:path';
import { withArtifacts } from '../journal/artifacts.ts';
import type { Audit, CommandResult } from '../journal/results.ts';
import { type Round, type Run, runningRound } from '../journal/state.ts';
import { usageOf } from '../journal/usage.ts';
import { itemsOf } from '../plan/plan.ts';
import type { Project } from '../project/project.ts';
import type { History } from '../project/store.ts';
import { describeArtifacts } from '../report/artifacts.ts';
import { describeAmount } from '../report/calls.ts';
import { describeOutcome, describeResult, labelOf } from '../report/describe.ts';
import { code, fenced, inert } from '../report/markdown.ts';
import { describePlan, describeState } from '../report/plan.ts';
import { criterionText, headline, ignoredFollowUp, notDone, type Quoting } from '../report/standing.ts';
import { whoDidWhat } from '../report/workers.ts';
import { capitalised, clip, clipBytes, count, lines, oneLine } from '../system/text.ts';
import { type LeftOut, leftOutItems } from './left-out.ts';

/** The bytes that each section may take. With the headline they stay under GitHub's limit of 65,536 characters. */
const ROOM = {
  request: 8000,
  plan: 6000,
  notDone: 5000,
  waivers: 7000,
  flags: 9000,
  final: 5000,
  rounds: 12_000,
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

function request({ request, followUps, plan: { file } }: Run): string[] {
  // A worktree knows its plan by a path in the user's own checkout, which is nothing to publish.
  const shown = (text: string, bytes: number) =>
    fenced(clipBytes(file && isAbsolute(file) ? text.split(file).join(basename(file)) : text, bytes));
  return [shown(request, ROOM.request * 0.6), ...followUps.map((text) => `\nAdded later:\n\n${shown(text, 1000)}`)];
}

function unfinished(history: History): string[] {
  const { run } = history;
  const running = runningRound(run);
  return [
    ...(running ? [`Round ${running.n} has no verdict yet (${words(running.contract.step, 100)})`] : []),
    ...notDone(run, QUOTE),
    ...(ignoredFollowUp(history) ? ['No round ran for the last follow-up.'] : []),
    ...run.notes.flatMap(({ round, text }) => (round === null ? `A note that no round has had: ${words(text)}` : [])),
  ];
}

/** What a reader must not miss comes first, in case not all fit. */
function plan(run: Run): string | false {
  const items = itemsOf(run);
  const listed = (['open', 'dropped', 'done'] as const).flatMap((wanted) =>
    items.filter(({ state }) => state === wanted),
  );
  const rows = listed.map((item) =>
    bullet(`${words(item.text, 200)} (${item.id}, the ${item.by}'s, ${describeState(item)})`),
  );
  return section(describePlan(items) ?? '', rows, ROOM.plan);
}

function waivers({ testChanges }: Run): string[] {
  const items = testChanges.flatMap(({ by, waivers }) =>
    waivers.map(
      ({ subject, reason }) =>
        `${by === 'exit' ? 'Final audit' : `Round ${by}`}: ${command(subject)}: ${words(reason)}`,
    ),
  );
  return [...new Set(items)];
}

const resultText = (result: CommandResult): string =>
  `${words(labelOf(result), 80)}: ${command(result.run)} ${describeResult({ ...result, reused: undefined })}`;

const artifactTexts = (results: CommandResult[]): string[] =>
  withArtifacts(results).map(
    (result) =>
      `Artifacts of ${words(labelOf(result), 80)}: ${describeArtifacts(result.artifacts, code, undefined, 5)}`,
  );

function finalAudit(run: Run): string[] {
  if (run.status !== 'complete') return [];
  const { results, facts = [] } = run.finalAudit as Audit;
  const accepts = results.filter(({ kind }) => kind === 'accept');
  const isReviewed = run.review?.scope === 'final' && run.review.verdict === 'pass';
  const shots = isReviewed && run.review?.artifacts;
  const judged = run.criteria.filter(({ type }) => type === 'judge');
  return [
    ...results.filter(({ kind }) => kind !== 'accept').map(resultText),
    ...(accepts.length > 0 ? [`${count(accepts.length, 'accept command')} of the rounds passed again`] : []),
    ...artifactTexts(results.filter(({ kind }) => kind !== 'accept')),
    ...facts.map((fact) => `Fact: ${words(fact)}`),
    isReviewed
      ? 'A reviewing model passed the work. That is a judgement, not a check.'
      : 'No model reviewed the whole.',
    ...(shots ? [`The reviewer's screenshots: ${describeArtifacts(shots, code, undefined, 5)}`] : []),
    ...judged.map((item) => `Left to the reviewer: ${criterionText(item, 'not checked by a command', QUOTE)}`),
  ];
}

/** With its evidence while there is room for that of all. */
function passedRounds(rounds: Round[]): string[] {
  const passed = rounds.filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack);
  const brief = ({ n, contract }: Round, limit: number) => bullet(`**Round ${n}:** ${words(contract.step, limit)}`);
  const full = passed.map((round) => {
    const audit = round.audit as Audit;
    const evidence = [
      ...audit.results.filter(({ kind }) => kind !== 'check').map(resultText),
      ...artifactTexts(audit.results),
      ...(audit.facts ?? []).map((fact) => `Fact: ${words(fact)}`),
      `Outcome: ${words(describeOutcome(audit))}`,
    ];
    return lines(brief(round, 400), ...evidence.map((text) => `  ${bullet(text)}`));
  });
  return sizeOf(full) <= ROOM.rounds ? full : passed.map((round) => brief(round, 100));
}

function cost({ rounds, entries }: History): string[] {
  const { roles, ...all } = usageOf(entries).run;
  const tally = (what: string, some: Round[]) => (some.length > 0 ? `${some.length} ${what}` : []);
  const standing = rounds.filter(({ rolledBack }) => !rolledBack);
  const having = (...verdicts: Round['verdict'][]) => standing.filter(({ verdict }) => verdicts.includes(verdict));
  const kinds = [
    tally('passed', having('pass')),
    tally('did not pass', having('fail', 'blocked', 'interrupted')),
    tally('only investigated', having('reported')),
    tally(
      'rolled back',
      rounds.filter(({ rolledBack }) => rolledBack),
    ),
  ].flat();
  const byRole = Object.entries(roles).flatMap(([role, { tokens }]) =>
    tokens > 0 ? `${role}s ${tokens.toLocaleString('en-US')}` : [],
  );
  return [
    `${count(rounds.length, 'round')}${kinds.length > 0 ? `: ${kinds.join(', ')}` : ''}`,
    all.tokens > 0 ? `${describeAmount(all)} (tokens of ${byRole.join(', ')})` : 'Tokens and time are not on record.',
  ];
}

export function leftOutSection(project: Project, branch: LeftOut): string | false {
  const title = `Not on the branch ${command(branch.name)}, though the checks ran with it`;
  const items = branch.problem ? [`Not known: ${words(branch.problem)}`] : leftOutItems(project, branch, command);
  return section(title, items.map(bullet), ROOM.leftOut, items.length, 'status --json');
}

/** `why`: what ended the last call of `run`, if anything but the run's own status did. */
export function reportText(history: History, why = '', leftOut: string | false = false): string {
  const { run, rounds } = history;
  const list = (title: string, items: string[], room: number, total?: number) =>
    section(title, items.map(bullet), room, total);
  const parts = [
    headline(run, why || (run.pause ? '' : 'the run is still open'), QUOTE),
    section('Request', request(run), ROOM.request),
    plan(run),
    list('Not done', unfinished(history), ROOM.notDone),
    leftOut,
    list('Waivers', waivers(run), ROOM.waivers),
    list(
      'Flags',
      run.flags.map((flag) => words(capitalised(flag), 600)),
      ROOM.flags,
      run.flagged,
    ),
    list('Final audit', finalAudit(run), ROOM.final),
    section('Passed rounds', passedRounds(rounds), ROOM.rounds) || 'No round has passed.',
    list('Who worked', whoDidWhat(history, { agent: inert, model: code }), 2000),
    list('Cost', cost(history), 1000),
    `From lh-codex-kit's record of run ${code(run.id)}. Hooks ran the commands; a model wrote the steps and the reasons.`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
