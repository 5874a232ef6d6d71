import { fold } from '../run/fold.ts';
import type { Project } from '../run/project.ts';
import type { Round, Run } from '../run/state.ts';
import type { History } from '../run/store.ts';
import { overdueEvents } from './standing.ts';

/** A run's history as it stands now: a round whose session died shows as interrupted, though no hook has said so. */
export function currentHistory(project: Project, id: string): History {
  const { run: recorded, rounds, entries } = project.store.history(id);
  const at = new Date().toISOString();
  const run = overdueEvents(recorded).reduce((state, event) => fold(state, { ...event, at }), recorded);
  return { run, entries, rounds: run.round ? [...rounds.slice(0, -1), run.round] : [] };
}

export interface RoundReport extends Pick<Round, 'n' | 'verdict' | 'reasons' | 'flags' | 'startedAt' | 'endedAt'> {
  step: string;
  checkpoint: string | null;
  /** The user took it back: its verdict stays on record, and counts for nothing. */
  rolledBack: boolean;
}

/** The shape of `status --json`, which is public: add to it, and take nothing away. */
export interface RunReport
  extends Pick<Run, 'id' | 'goal' | 'request' | 'followUps' | 'status' | 'pause' | 'openedAt' | 'flags' | 'restoring'> {
  baseline: string;
  done: { id: string; type: 'run' | 'judge'; text: string }[];
  rounds: RoundReport[];
}

export function reportOf({ run, rounds }: History): RunReport {
  const { id, goal, request, followUps, status, pause, openedAt, flags, restoring } = run;
  return {
    ...{ id, goal, request, followUps, status, pause, openedAt, flags, restoring },
    baseline: run.baseline.commit,
    done: run.criteria.filter(({ kind }) => kind === 'done').map(({ id, type, text }) => ({ id, type, text })),
    rounds: rounds.map(({ n, contract, verdict, reasons, flags, saved, startedAt, endedAt, rolledBack = false }) => ({
      ...{ n, step: contract.step, verdict, reasons, flags, startedAt, endedAt, rolledBack },
      checkpoint: verdict === 'pass' ? (saved?.commit ?? null) : null,
    })),
  };
}
