import type { Project } from '../../run/project.ts';
import { isUnfinished, runningRound } from '../../run/state.ts';
import { isAlive } from '../../system/liveness.ts';
import { activeRunner } from '../../unattended/control.ts';
import type { Histories } from './histories.ts';
import type { Launcher } from './launcher.ts';
import type { Overview } from './views.ts';

export function driverOf(project: Project, histories: Histories, launcher: Launcher): Overview['driver'] {
  if (launcher.running || activeRunner(project)) return 'runner';
  const run = histories.latest();
  if (!isUnfinished(run)) return null;
  return runningRound(run) || (run.turn?.host && isAlive(run.turn.host)) ? 'codex' : null;
}
