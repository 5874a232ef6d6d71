import { installedHosts } from '../hosts/hosts.ts';
import type { Project } from '../project/project.ts';
import { currentReport } from '../recovery/current-report.ts';
import type { RoundReport } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { clip, count, oneLine } from '../system/text.ts';

export const RUN_OPTION = ['--run <id>', 'an earlier run, by the id that `log --all` shows'] as const;

export const howToStart = ({ root }: Project): string =>
  `Start \`${installedHosts(root).join('` or `') || 'codex'}\` and give it a task of several steps.`;

/** The latest run, or the one with this id or serial number. */
export const chosenRun = (project: Project, wanted?: string): RunReport =>
  currentReport(project, chosenId(project, wanted));

export function chosenId(project: Project, wanted?: string): string {
  const ids = project.store.ids();
  const id =
    wanted === undefined ? ids.at(-1) : ids.find((known) => known === wanted || known.startsWith(`${wanted}-`));
  if (id !== undefined) return id;
  if (wanted === undefined) throw new InputError(`There is no run yet. ${howToStart(project)}`);
  throw new InputError(`There is no run "${clip(oneLine(wanted), 40)}". ${advice('log --all')} lists them.`);
}

export function chosenRound({ rounds }: RunReport, wanted: string): RoundReport {
  const round = /^\d+$/.test(wanted) ? rounds[Number(wanted) - 1] : undefined;
  if (round) return round;
  throw new InputError(
    `There is no round "${clip(oneLine(wanted), 40)}": the run has ${count(rounds.length, 'round')}.`,
  );
}
