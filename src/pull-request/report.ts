// A run as the body of a pull request.

import { basename, isAbsolute } from 'node:path';
import type { Project } from '../project/project.ts';
import { fenced } from '../report/markdown.ts';
import { describeNewCode } from '../report/new-code.ts';
import { findingsTitle, headline, notDone, sentence, unclosedItems } from '../report/outcome.ts';
import { type RunReport, roundsThatCountAs } from '../report/run.ts';
import { clipBytes, lines, oneLine, plain } from '../system/text.ts';
import { evidence } from './evidence.ts';
import { describeTip, type LeftOut, leftOutItems } from './left-out.ts';
import {
  bullet,
  command,
  flagItems,
  folded,
  list,
  paragraphs,
  QUOTE,
  ROOM,
  section,
  sizeOf,
  words,
} from './sections.ts';

/** A longer request is folded. */
const REQUEST_ROWS = 16;

/** A model's paragraphs. */
function quoted(text: string): string {
  const parts = plain(text)
    .split(/\n\s*\n|\n(?=\s*[-*] )/)
    .map((part) => `> ${words(part.replace(/^\s*[-*] /, ''), 600)}`);
  return parts.filter((_, at) => sizeOf(parts.slice(0, at + 1)) <= ROOM.closing).join('\n>\n');
}

/** Each passed round in the words of its commit. */
function changes(run: RunReport): string[] {
  return roundsThatCountAs(run, 'passed').map(({ contract: { commit }, step }) => {
    const [subject = '', ...body] = commit?.trim() ? commit.trim().split('\n') : [step];
    const why = oneLine(body.join('\n'));
    return why ? `${words(subject, 200)}: ${words(why, 600)}` : words(subject, 300);
  });
}

function request({ request, answers, plan: { file } }: RunReport): string[] {
  // A worktree knows its plan by a path in the user's own checkout, which is nothing to publish.
  const shown = (text: string, bytes: number) =>
    fenced(clipBytes(file && isAbsolute(file) ? text.split(file).join(basename(file)) : text, bytes));
  return [shown(request, ROOM.request * 0.6), ...answers.map((text) => `\nAdded later:\n\n${shown(text, 1000)}`)];
}

function unfinished(run: RunReport): string[] {
  return [
    ...notDone(run, QUOTE),
    ...(run.followUpIgnored ? ['No round ran for the last follow-up.'] : []),
    ...run.unreadNotes.map((text) => `A note that no round has had: ${words(text)}`),
  ];
}

export function leftOutSection(project: Project, branch: LeftOut): string | false {
  const title = `Not on the branch ${command(branch.name)}, though the checks ran with it`;
  const items = branch.problem ? [`Not known: ${words(branch.problem)}`] : leftOutItems(project, branch, command);
  const tip = describeTip(project, branch);
  const listed = section(title, items.map(bullet), ROOM.leftOut, items.length, 'status --json');
  return listed && lines(listed, tip && `\n${words(tip, 600)}`);
}

function toLookAt(run: RunReport, leftOut: string | false): string {
  const flags = flagItems(run.flags.filter((flag) => !run.localFlags.includes(flag)));
  const added = run.dependencies.map(({ name, manifest }) => `${command(name)} in ${command(manifest)}`);
  return paragraphs(
    list('Not done', unfinished(run), ROOM.notDone),
    leftOut,
    list(
      findingsTitle(run),
      run.findings.map((text) => words(text, 600)),
      ROOM.findings,
    ),
    list('Flags', flags, ROOM.flags, flags.length + run.flagged - run.flags.length),
    list(
      'Planned, and closed by no round',
      unclosedItems(run).map(({ text }) => words(text, 200)),
      ROOM.small,
    ),
    list('New dependencies', added, ROOM.dependencies),
  );
}

/** What changed and why, what a person must look at, and then the evidence. Only a run's failure comes before that. */
export function reportText(run: RunReport, leftOut: string | false = false): string {
  const { status, goal, closingMessage, newCode } = run;
  const held = describeNewCode(newCode);
  const asked = section('Request', request(run), ROOM.request);
  const attention = toLookAt(run, leftOut);
  return paragraphs(
    status !== 'complete' && headline(run, QUOTE),
    `## ${words(goal, 200)}`,
    list('What changed', changes(run), ROOM.changes) || 'No round has passed.',
    closingMessage && `The manager says (not evidence):\n\n${quoted(closingMessage)}`,
    asked && (asked.split('\n').length > REQUEST_ROWS ? folded('What was asked for', asked) : asked),
    status === 'complete' && [headline(run, QUOTE), held && sentence(held)].filter(Boolean).join(' '),
    attention && `## To look at\n\n${attention}`,
    folded('The evidence', evidence(run)),
  );
}
