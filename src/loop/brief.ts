// What an executor is told when it starts, and again after a compaction.

import { type Brief, executorBrief } from '../../templates/executor.ts';
import { lessonsNote } from '../../templates/experience.ts';
import { itemsToClose } from '../../templates/plan.ts';
import { setback } from '../../templates/recap.ts';
import { toolsNote } from '../../templates/tools.ts';
import { readSettings } from '../config/lh-toml.ts';
import { TOOL_NAMES } from '../hosts/launcher.ts';
import { checksOf, type Round, type Run } from '../journal/state.ts';
import { chooseLessons } from '../lessons/choose.ts';
import { isPromoted } from '../lessons/promoted.ts';
import { lessonsInForce } from '../lessons/store.ts';
import type { Project } from '../project/project.ts';
import { lines } from '../system/text.ts';
import { executorCaches } from '../workspace/run/packages.ts';
import { MAX_ANSWER_BYTES } from './decide/investigation.ts';
import { whyNotPassed } from './news.ts';

export function setbackOf(round: Round | null, logs: string): string | undefined {
  return round ? setback(round.n, round.verdict, round.contract.step, whyNotPassed(round, logs, 700)) : undefined;
}

export function briefOf(run: Run, round: Round, more: Pick<Brief, 'setback' | 'means' | 'lessons'> = {}): string {
  const { step, investigate, accept, scope, context, waivers } = round.contract;
  return executorBrief({
    ...{ step, investigate, accept, scope, context, waivers },
    n: round.n,
    goal: run.goal,
    items: itemsToClose(run.plan.items.filter(({ id }) => round.closes?.includes(id))),
    checks: checksOf(run)
      .filter(({ on }) => on === 'round')
      .map((check) => check.run),
    offLimits: [...run.policy.protect, ...run.policy.locked],
    verified: run.verified,
    answers: run.answers,
    remembered: run.remembered,
    reviewed: run.reviewed?.rolledBack ? null : run.reviewed,
    answerLimit: MAX_ANSWER_BYTES,
    ...more,
    setAside: round.contract.from === 'verified',
    notes: run.notes.filter((note) => note.round === round.n).map(({ text }) => text),
    minutes: Math.max(1, Math.round((round.deadline - Date.now()) / 60_000)),
  });
}

/** The lessons for a round's brief. Its executor has the promoted ones from AGENTS.md. */
export async function lessonsFor(project: Project, { contract }: Round): Promise<string> {
  const lessons = await lessonsInForce(project);
  if (lessons.length === 0) return '';
  const promoted = isPromoted(project);
  const wanted = lessons.filter((lesson) => !promoted(lesson));
  return lessonsNote(await chooseLessons(wanted, contract), !contract.investigate);
}

/** `online` is whether its commands reach a registry, and undefined where they can write the user's caches too. */
export function meansOf(project: Project, online: boolean | undefined, hasTools: boolean): string {
  const needsInstall = online === false || Boolean(readSettings(project.root).install);
  return lines(hasTools && toolsNote(TOOL_NAMES, needsInstall), executorCaches(project, online));
}
