import { audit as auditTree } from '../audit/audit.ts';
import { keep } from '../git/checkpoints.ts';
import { readMark } from '../git/run-worktrees.ts';
import { sameApartFrom } from '../git/trees.ts';
import type { Answer } from '../hosts/answer.ts';
import type { Pause } from '../journal/events.ts';
import type { Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { logsPath } from '../project/project.ts';
import { advice } from '../system/self.ts';
import { NOTHING } from './decide/decision.ts';
import type { FinalFacts } from './decide/gate.ts';
import { afterLastRound, endsWithRound } from './decide/gate.ts';
import { carriedFlags, finalRules } from './decide/rules.ts';
import { pauseNotice } from './notices.ts';
import { auditorOf, type Session } from './session/session.ts';

/** Audits the tree against all of the run's rounds, keeps that tree, and adds what else the gate must know. */
export async function finalAudit(session: Session, run: Run): Promise<FinalFacts> {
  const { project, turn, unattended } = session;
  const { repo } = project;
  const checkpoints = () =>
    project.store
      .history(run.id)
      .rounds.flatMap(({ n, verdict, rolledBack, saved }) =>
        verdict === 'pass' && !rolledBack && saved ? { n, tree: saved.tree } : [],
      );
  const audit = await auditTree(auditorOf(session, run), finalRules(run, checkpoints));
  const { tree } = audit;
  const { base, review } = run;
  return {
    audit: { ...audit, flags: [...carriedFlags(run), ...audit.flags] },
    checkpoint:
      tree === base.tree
        ? { tree, commit: base.commit }
        : await keep(repo, tree, { run: run.id, label: 'final', parent: base.commit }),
    reviewIsCurrent: review !== null && (await sameApartFrom(repo, review.tree, tree, run.byproducts)),
    logs: logsPath(project, run),
    hasHadItsRound: unattended && run.round?.turn.id === turn.id,
  };
}

/** In a worktree of `run`'s, a session commits nothing, so its run is not complete until the user has had that done. */
export async function awaitBranch({ repo, store }: Project, id: string): Promise<Answer | undefined> {
  const name = readMark(repo)?.name;
  if (name === undefined) return undefined;
  const why = `the final audit passed, but the rounds are not on the branch ${name} yet. ${advice('run --resume')} commits them`;
  return { notice: pauseNotice((await store.record(id, { type: 'off-branch', why })).pause as Pause) };
}

/** In a session, the final audit that `last: true` asks for runs before the manager's wait returns. */
export async function auditIfLast(session: Session, { id }: Run): Promise<void> {
  const { store } = session.project;
  const run = store.latest();
  if (!endsWithRound(run) || run.id !== id || !run.round) return;
  const facts = await finalAudit({ ...session, turn: run.round.turn }, run);
  await store.update(id, (now) => (now.updatedAt === run.updatedAt ? afterLastRound(now, facts) : NOTHING));
}
