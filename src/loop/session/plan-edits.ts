import { PLAN, type PlanView } from '../../../templates/plan.ts';
import type { Run } from '../../journal/state.ts';
import { revisionOf } from '../../plan/plan.ts';
import { planWithEdits } from '../../project/checklist-file.ts';
import type { Project } from '../../project/project.ts';
import { viewOfPlan } from '../../report/plan.ts';
import { lines } from '../../system/text.ts';
import type { Decision } from '../decide/decision.ts';

/** Takes in what the user did to their checklist since the last turn. `speaks`: a message of theirs comes with it. */
export async function planEdits(project: Project, run: Run, speaks: boolean): Promise<Decision> {
  const { plan, remark } = await planWithEdits(
    project,
    run.plan,
    run.left?.tree,
    run.followUps.length + Number(speaks),
  );
  const revision = revisionOf(run.plan, plan);
  const notice = remark && `[lh] ${remark}`;
  if (!revision) return { events: [], answer: { notice } };
  const view = viewOfPlan({ ...run, plan }) as PlanView;
  return {
    events: [{ type: 'planned', by: 'user', revision }],
    answer: {
      context: PLAN.edited(
        revision.changed.map(({ id }) => id),
        view,
      ),
      notice: lines(`[lh] Your edits to the plan now apply: ${view.progress} done.`, notice),
    },
  };
}
