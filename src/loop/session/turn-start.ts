import { REFUSAL } from '../../../templates/manager.ts';
import { PLAN, type PlanView } from '../../../templates/plan.ts';
import { SITUATION } from '../../../templates/recap.ts';
import { changedKeys, type PolicyReading, policyDigest, readPolicy } from '../../config/policy.ts';
import { keep } from '../../git/checkpoints.ts';
import { currentBranch } from '../../git/repository.ts';
import { snapshot } from '../../git/snapshot.ts';
import { carryOver, changesBetween, contestedPaths } from '../../git/trees.ts';
import { missingFiles } from '../../git/turn-changes.ts';
import { followUsersRules } from '../../git/withholding.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { RunEvent } from '../../journal/events.ts';
import { branchChange, pause } from '../../journal/round-end.ts';
import { idleSince, isUnfinished, type Run, roundAtHand, runningRound } from '../../journal/state.ts';
import { revisionOf } from '../../plan/plan.ts';
import { planWithEdits, takeUpPlan } from '../../project/checklist-file.ts';
import type { Project } from '../../project/project.ts';
import { unfinishedRun } from '../../project/project.ts';
import { rememberPrompt } from '../../project/prompts.ts';
import { viewOfPlan } from '../../report/plan.ts';
import { clip, lines, listSome } from '../../system/text.ts';
import { survey } from '../../workspace/ignored/survey.ts';
import { type Decision, NOTHING } from '../decide/decision.ts';
import { NOTICE, pauseNotice } from '../notices.ts';
import { takeExit } from './next-file.ts';
import { type Session, sessionOf } from './session.ts';
import { drivenElsewhere } from './turn-end.ts';

function both(first: Decision, second: Decision): Decision {
  return { events: [...first.events, ...second.events], answer: combine(first.answer, second.answer) };
}

export function onPrompt(project: Project, host: Host, event: EventOf<'prompt'>): Promise<Answer> {
  const steering =
    unfinishedRun(project)?.turn?.id === event.turn ||
    (event.transcript !== null && host.transcripts.turnIsUnderway(event.transcript));
  return beginTurn(sessionOf(project, host, event), { words: event.text, steering });
}

interface Prompt {
  /** Absent if the user only asked to go on. */
  words?: string;
  /** They end with others' text. */
  quoted?: true;
  /** The turn is already under way. */
  steering?: boolean;
}

/** The user has spoken: keeps their words, takes in what they changed since the last turn, and lifts a pause. */
export async function beginTurn({ project, turn }: Session, { words, quoted, steering }: Prompt): Promise<Answer> {
  const { repo, store } = project;
  const reading = readPolicy(project.root);
  const run = unfinishedRun(project);
  const speaks = words !== undefined;
  if (speaks) {
    rememberPrompt(repo.privateDir, turn.session, { turn: turn.id, text: words }, reading, await missingFiles(repo));
  }
  if (run && drivenElsewhere(run, turn.session) && runningRound(run)) return {};
  // An exit that a killed turn left behind does not speak for this one.
  if (!steering) takeExit(project);
  if (!run) return {};
  const edits = steering || runningRound(run) ? NOTHING : await planEdits(project, run, speaks);
  takeUpPlan(project);

  const said: Decision = speaks ? { events: [{ type: 'said', text: words, quoted }], answer: {} } : NOTHING;
  const branch = await currentBranch(repo);
  const switched = branchChange(run, branch);
  let decision: Decision;
  if (switched && run.pause?.cause !== 'branch') {
    const answer = { context: REFUSAL.paused(switched), notice: pauseNotice({ cause: 'branch', why: switched }) };
    decision = { events: [pause('branch', switched)], answer };
  } else {
    const resumed: Decision = run.pause
      ? { events: [{ type: 'resumed', branch }], answer: { context: SITUATION.resumed } }
      : NOTHING;
    const adopted = switched !== undefined;
    // In the middle of a turn, whatever has changed may be an agent's doing.
    const known = steering ? { ...run, left: null } : run;
    decision = [
      await userChanges(project, known, adopted),
      policyChange(project, known, reading, adopted),
      resumed,
    ].reduce(both);
  }
  const decide = (now: Run): Decision => {
    if (!isUnfinished(now)) return NOTHING;
    return now.status === run.status && now.base.commit === run.base.commit
      ? [edits, decision, said].reduce(both)
      : said;
  };
  return (await store.update(run.id, decide)).answer;
}

/** Takes in what the user did to their checklist since the last turn. `speaks`: a message of theirs comes with it. */
async function planEdits(project: Project, run: Run, speaks: boolean): Promise<Decision> {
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

/** `adopted`: the user was told of a change of branch and goes on, so the whole tree is theirs. */
async function userChanges(project: Project, run: Run, adopted: boolean): Promise<Decision> {
  const { repo } = project;
  const from = adopted ? run.base.tree : run.left?.tree;
  if (from === undefined) return NOTHING;
  let { tree: now } = await snapshot(repo, adopted ? undefined : run.base.tree);
  const since = adopted ? 0 : idleSince(run);
  if (since !== undefined) await survey(repo, run.id, roundAtHand(run), { by: 'user', since });
  if (now === from) return NOTHING;
  let tree = await carryOver(repo, from, now, run.base.tree);
  // The files that the user has stopped ignoring are their change too. Another branch's rules say nothing about that.
  if (!adopted && (await followUsersRules(repo, run.base.tree, tree))) {
    now = (await snapshot(repo, tree)).tree;
    tree = await carryOver(repo, from, now, run.base.tree);
  }
  const paths = (await changesBetween(repo, run.base.tree, tree)).map(({ path }) => path);
  // These stay unverified, mixed as they are with a failed round's work, but no rollback may take them unasked.
  const contested = await contestedPaths(repo, from, now, run.base.tree);
  const edited: RunEvent[] = contested.length > 0 ? [{ type: 'user-edited', paths: contested }] : [];
  if (paths.length === 0) return { events: edited, answer: {} };
  const base = await keep(repo, tree, { run: run.id, label: 'user', parent: run.base.commit });
  return {
    events: [{ type: 'user-changes', base, paths: paths.slice(0, 20), changed: paths.length }, ...edited],
    answer: { context: SITUATION.userChanges(clip(listSome(paths), 400)) },
  };
}

function policyChange(project: Project, run: Run, { policy, problem }: PolicyReading, adopted: boolean): Decision {
  if (!policy) return { events: [], answer: { notice: NOTICE.badPolicy(problem) } };
  const keys = changedKeys(run.policy, policy);
  if (keys.length === 0) return NOTHING;
  const theirs = adopted || (run.left !== null && run.left.policy !== policyDigest(project.root));
  if (!theirs) return { events: [], answer: { notice: NOTICE.policyInDoubt(keys) } };
  return {
    events: [{ type: 'policy-changed', policy, keys }],
    answer: { context: SITUATION.policyChanged(keys), notice: NOTICE.policyChanged(keys) },
  };
}
