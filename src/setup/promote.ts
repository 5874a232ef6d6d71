// Writing lessons into AGENTS.md, outside the kit's section.
import { PROMOTED } from '../../templates/experience.ts';
import { notePromotion } from '../audit/installation.ts';
import { findSection } from '../config/section.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { runningRound } from '../journal/state.ts';
import { promotedLine } from '../lessons/promoted.ts';
import { type Project, unfinishedRun } from '../project/project.ts';
import { runningCommand } from '../project/running-command.ts';
import { InputError } from '../system/errors.ts';
import { isAlive } from '../system/liveness.ts';
import { applyChanges, look } from './changes.ts';
import { appendBlock, replaceSpan } from './splice.ts';

/** The first goes at the end of the file, where it cannot push the protocol past what Codex reads. Later ones join it. */
export function withPromoted(markdown: string | undefined, text: string): string {
  const line = promotedLine(text);
  const rows = [...(markdown ?? '').matchAll(/^.*\r?\n?/gm)];
  if (markdown && rows.some(([row]) => row.trimEnd() === line)) return markdown;
  const { start = 0, end = 0 } = findSection(markdown ?? '') ?? {};
  const outside = rows.filter(({ index }) => index < start || index >= end);
  const heading = outside.findIndex(([row]) => row.trimEnd() === PROMOTED.heading);
  const last = outside.findLast(([row], at) => heading >= 0 && at > heading && row.startsWith(PROMOTED.item));
  if (!markdown || !last) return appendBlock(markdown, `${PROMOTED.heading}\n\n${PROMOTED.lead}\n${line}\n`);
  const at = last.index + last[0].replace(/\r?\n$/, '').length;
  return replaceSpan(markdown, { start: at, end: at }, `\n${line}`);
}

/** Checks and reviews are about one tree, and would take a change to it for their own doing. */
function treeIsBeingJudged(project: Project): boolean {
  const run = unfinishedRun(project);
  if (!run) return false;
  const judge = runningRound(run)?.auditor ?? (run.reviewer && run.turn?.host);
  return Boolean(judge && isAlive(judge)) || runningCommand(project.store.logs(run.id)) !== undefined;
}

/** Tells whether the file changed. No round is held to account for that change. */
export function promote(project: Project, texts: string[]): boolean {
  const found = look(project, LAYOUT.instructions);
  const next = texts.reduce(withPromoted, found.text);
  if (next === found.text) return false;
  if (treeIsBeingJudged(project)) {
    throw new InputError(
      'The files are being checked or reviewed just now, so nothing was changed. Try again shortly.',
    );
  }
  notePromotion(project.repo, found.text, next);
  applyChanges([{ ...found, next }]);
  return true;
}
