import { randomUUID } from 'node:crypto';
import type { Change } from '../../git/trees.ts';
import { roundList } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import type { RollbackRequest } from '../../recovery/destination.ts';
import { applyRollback, planRollback, planUndo, type RollbackResult } from '../../recovery/rollback.ts';
import type { RollbackPlan } from '../../recovery/rollback-plan.ts';
import type { Page } from './diffs.ts';
import { Refusal } from './http.ts';
import { visible } from './patch.ts';

export interface RollbackPreview {
  /** Names this plan, so that only what was previewed is applied. */
  plan: string;
  target: string;
  empty: boolean;
  files: Page<Change>;
  /** What it would do to the run, in sentences. */
  effects: string[];
  warnings: string[];
}

export type RollbackOutcome = Pick<RollbackResult, 'target' | 'saved' | 'warnings'>;

const FILES_SHOWN = 200;

/** Holds the latest preview's plan, so that a page can apply what it was shown and cannot make up another. */
export class Rollbacks {
  private shown: { name: string; plan: RollbackPlan } | undefined;

  constructor(private readonly project: Project) {}

  async preview({ move, round }: RollbackRequest): Promise<RollbackPreview> {
    const { project } = this;
    const plan = await (move === 'rollback' ? planRollback(project, round ?? undefined) : planUndo(project, move));
    const { target, empty, warnings, changes, dropped, regained } = plan;
    this.shown = { name: randomUUID(), plan };
    const items = changes.slice(0, FILES_SHOWN).map(({ path, status }) => ({ path: visible(path), status }));
    const effects = [
      plan.finishes && 'This finishes a rollback that was cut short.',
      dropped.length > 0 && `Takes back ${roundList(dropped)}.`,
      regained.length > 0 && `Brings back ${roundList(regained)}.`,
    ].filter((effect) => effect !== false);
    return { plan: this.shown.name, target, empty, warnings, effects, files: { items, total: changes.length } };
  }

  async apply(name: string): Promise<RollbackOutcome> {
    if (this.shown?.name !== name) throw new Refusal(409, 'That preview is out of date, so nothing was restored.');
    const { plan } = this.shown;
    this.shown = undefined;
    const { target, saved, warnings } = await applyRollback(this.project, plan);
    return { target, saved, warnings };
  }
}
