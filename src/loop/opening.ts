import { REFUSAL } from '../../templates/manager.ts';
import { HALF_RESTORED } from '../../templates/rollback.ts';
import { detectedNames } from '../audit/adoption.ts';
import type { Contract } from '../config/contract.ts';
import { readSettings } from '../config/lh-toml.ts';
import { type Policy, readPolicy, requirePolicy } from '../config/policy.ts';
import { keep } from '../git/checkpoints.ts';
import { commitOf } from '../git/commits.ts';
import { type Change, changesBetween } from '../git/trees.ts';
import { changedInTurn } from '../git/turn-changes.ts';
import type { Answer } from '../hosts/answer.ts';
import type { Message } from '../journal/calls.ts';
import { newDoneCriteria, usersCommands, usersCriteria } from '../journal/criteria.ts';
import type { Criterion } from '../journal/results.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { saveLessons } from '../lessons/store.ts';
import { openUserItems } from '../plan/plan.ts';
import { waitingMessage } from '../project/calls.ts';
import { readPrompts } from '../project/prompts.ts';
import { takeBaseline } from '../recovery/baseline.ts';
import { mayFinishRollback } from '../recovery/set-aside.ts';
import { describeChanges } from '../report/describe.ts';
import { InputError } from '../system/errors.ts';
import { lines, listSome } from '../system/text.ts';
import { handOverInventory } from '../workspace/ignored/survey.ts';
import { openingProblem, quotedProblem, type SpawnFacts } from './decide/admission.ts';
import { firstPlanning } from './decide/plan.ts';
import { NOTICE, pinnedNotice } from './notices.ts';
import type { Session } from './session/session.ts';

const LOST_PROMPT =
  "a stored message of the user's was damaged, so the request may be incomplete and the policy may not be the one that they left";

/** The policy as the user left it when they spoke, so that a manager cannot loosen it just before the run opens. */
function policyToPin({ project, turn }: Session): Policy {
  const { said } = readPrompts(project.repo.privateDir, turn.session);
  return requirePolicy(said.at(-1)?.policy ?? readPolicy(project.root));
}

/** The message of the call of `run` that a new run is for. */
const givenTo = ({ project, unattended }: Session): Message | undefined =>
  unattended ? waitingMessage(project) : undefined;

/** What stands in a contract's way before the run itself is asked: the tree, the user's settings, or a missing goal. */
export function obstacleTo(session: Session, contract: Contract): Answer | undefined {
  const latest = session.project.store.latest();
  if (latest?.restoring && !mayFinishRollback(latest, contract)) return HALF_RESTORED;
  const current = isUnfinished(latest) ? latest : null;
  const isQuoted = current ? current.quoted : givenTo(session)?.quoted;
  const problem = (isQuoted && quotedProblem(current, contract)) || (!current && openingProblem(contract));
  if (problem) return { refuse: problem };
  try {
    readSettings(session.project.root);
    if (!isUnfinished(latest) || contract.replaces) policyToPin(session);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refuse: REFUSAL.badSetup(error.message), notice: `[lh] ${error.message}` };
  }
}

/** Takes the baseline and opens a run, in place of `replaced`. Another session may open one first. */
export async function newRun(
  session: Session,
  facts: SpawnFacts,
  replaced: Run | null,
): Promise<{ run?: Run; answer: Answer }> {
  const { project } = session;
  const { repo, store } = project;
  const { contract, turn, branch } = facts;
  const { plan, problem } = firstPlanning(facts, replaced);
  if (problem) return { answer: { refuse: problem } };
  const unmet = replaced?.round ? openUserItems(replaced).map((item) => item.id) : [];
  const goal = contract.goal as string;
  const policy = policyToPin(session);
  if (store.latest()?.lessonsVersion) await saveLessons(project);
  const id = store.newId();
  const { said, damaged } = readPrompts(repo.privateDir, turn.session);
  const start = said.at(-1);
  const head = await commitOf(repo, 'HEAD');
  const tree = await takeBaseline(project, start);
  const inherited = replaced ? await changesBetween(repo, replaced.base.tree, tree) : [];
  const early = start && head ? await changedInTurn(repo, head, tree, start) : [];
  const flag = (what: string, changes: Change[]) =>
    changes.length > 0 ? [`${what}: ${describeChanges(changes, changes.length, (path) => path, 8)}`] : [];
  const opened = await store.open({
    type: 'opened',
    ...{ id, goal, policy, branch, head },
    ...wordsOf(session, goal),
    quoted: givenTo(session)?.quoted,
    dir: turn.dir,
    detected: detectedNames(project),
    baseline: await keep(repo, tree, { run: id, label: 'baseline' }),
    done: doneCriteria(session, contract, replaced),
    plan: plan.ids > 0 ? plan : undefined,
    flags: [
      ...(damaged ? [LOST_PROMPT] : []),
      ...(unmet.length > 0
        ? [`the user's plan was dropped with run ${replaced?.id}, with ${listSome(unmet)} open`]
        : []),
      ...flag(`the baseline holds unverified changes from run ${replaced?.id}`, inherited),
      ...flag('changed in this turn before the run opened, so part of the baseline and not audited', early),
    ],
  });
  if (!opened) return { answer: { refuse: REFUSAL.overtaken } };
  if (replaced) handOverInventory(repo, replaced.id, id, replaced.verified.at(-1)?.n ?? 0);
  return { run: store.latest() as Run, answer: { notice: lines(NOTICE.opened(goal), pinnedNotice(facts.checklist)) } };
}

/** The user's own come first. A manager does not get rid of them by putting a new run in the place of theirs. */
function doneCriteria(session: Session, contract: Contract, replaced: Run | null): Criterion[] {
  const origin = { round: 0, dir: session.turn.dir, spoken: 0 };
  const given = givenTo(session)?.done ?? [];
  const theirs = usersCriteria([...usersCommands(replaced?.criteria ?? []), ...given], [], 0, origin);
  return [...theirs, ...newDoneCriteria(contract.done, theirs, theirs.length, origin)];
}

/** The request is what the user said in their latest turn, or the goal that the host pursues by itself. */
function wordsOf(session: Session, goal: string): { request: string; earlier: string[] } {
  const { project, turn } = session;
  const { said } = readPrompts(project.repo.privateDir, turn.session);
  const objective = said.at(-1)?.turn !== turn.id ? session.objective() : undefined;
  if (objective) return { request: objective, earlier: said.map(({ text }) => text) };
  const latest = said.at(-1)?.turn;
  const texts = (isLatest: boolean) =>
    said.filter((prompt) => (prompt.turn === latest) === isLatest).map(({ text }) => text);
  return {
    request: texts(true).join('\n\n') || `(No message from the user was seen. The manager's goal: ${goal})`,
    earlier: texts(false),
  };
}
