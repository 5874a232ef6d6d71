import { detectedNames } from '../audit/adoption.ts';
import { keep } from '../git/checkpoints.ts';
import { uncommittedSince } from '../git/recent.ts';
import { snapshot } from '../git/snapshot.ts';
import { type Change, changesBetween } from '../git/trees.ts';
import { activeGoal } from '../hosts/codex/transcript.ts';
import { newDoneCriteria } from '../run/criteria.ts';
import type { Contract } from '../run/input/contract.ts';
import { type Policy, readPolicy, requirePolicy } from '../run/input/policy.ts';
import type { Turn } from '../run/journal/events.ts';
import type { Project } from '../run/project.ts';
import { readPrompts } from '../run/prompts.ts';
import { describeChanges } from '../run/render/describe.ts';
import type { Run } from '../run/state.ts';

/** The policy as the user left it when they spoke, so that a manager cannot loosen it just before the run opens. */
export function policyToPin(project: Project, session: string): Policy {
  return requirePolicy(readPrompts(project.repo.privateDir, session)?.policy ?? readPolicy(project.root));
}

export interface Opening {
  contract: Contract;
  turn: Turn;
  transcript?: string | null;
  branch: string | null;
  /** The run that this one takes the place of. */
  replaced: Run | null;
}

/** Takes the baseline and opens a run. Gives null if another session opened one first. */
export async function openRun(
  project: Project,
  { contract, turn, transcript = null, branch, replaced }: Opening,
): Promise<Run | null> {
  const { repo, store } = project;
  const goal = contract.goal as string;
  const policy = policyToPin(project, turn.session);
  const id = store.newId();
  const { tree } = await snapshot(repo);
  const inherited = replaced ? await changesBetween(repo, replaced.base.tree, tree) : [];
  const since = readPrompts(repo.privateDir, turn.session)?.since;
  const early = since === undefined ? [] : await uncommittedSince(repo, tree, since);
  const flag = (what: string, changes: Change[]) =>
    changes.length > 0 ? [`${what}: ${describeChanges(changes, changes.length, (path) => path, 8)}`] : [];
  const opened = await store.open({
    type: 'opened',
    ...{ id, goal, policy, branch },
    ...wordsOf(project, turn, transcript, goal),
    dir: turn.dir,
    detected: detectedNames(project),
    baseline: await keep(repo, tree, { run: id, label: 'baseline' }),
    done: newDoneCriteria(contract.done, [], 0, { round: 0, dir: turn.dir, spoken: 0 }),
    flags: [
      ...flag(`the baseline holds unverified changes from run ${replaced?.id}`, inherited),
      ...flag('changed in this turn before the run opened, so part of the baseline and not audited', early),
    ],
  });
  return opened ? store.latest() : null;
}

/** The request is what the user said in their latest turn, or the Codex goal that this turn pursues by itself. */
function wordsOf(
  project: Project,
  turn: Turn,
  transcript: string | null,
  goal: string,
): { request: string; earlier: string[] } {
  const said = readPrompts(project.repo.privateDir, turn.session)?.said ?? [];
  const objective = said.at(-1)?.turn !== turn.id && transcript ? activeGoal(transcript) : undefined;
  if (objective) return { request: objective, earlier: said.map(({ text }) => text) };
  const latest = said.at(-1)?.turn;
  const texts = (isLatest: boolean) =>
    said.filter((prompt) => (prompt.turn === latest) === isLatest).map(({ text }) => text);
  return {
    request: texts(true).join('\n\n') || `(No message from the user was seen. The manager's goal: ${goal})`,
    earlier: texts(false),
  };
}
