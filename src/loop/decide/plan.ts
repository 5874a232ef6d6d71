import { PLAN } from '../../../templates/plan.ts';
import type { Contract } from '../../config/contract.ts';
import type { RunEvent } from '../../journal/events.ts';
import type { Run } from '../../journal/state.ts';
import { withManagersList } from '../../plan/managers-list.ts';
import { essence } from '../../plan/match.ts';
import {
  type ItemWithState,
  itemsOf,
  NO_PLAN,
  openItems,
  type Plan,
  type Planned,
  revisionOf,
} from '../../plan/plan.ts';
import { type Checklist, withUsersEdits } from '../../plan/users-edits.ts';

export interface PlanFacts {
  contract: Contract;
  /** What its `plan_file` holds, unless the plan has that file already. */
  checklist?: Checklist;
  /** The plan of `run --plan`, for the run that is to open. */
  given?: Plan;
}

/** The event that takes a run from one plan to the next; none if they are the same. */
export function planned(by: 'user' | 'manager', before: Plan, after: Plan): RunEvent[] {
  const revision = revisionOf(before, after);
  return revision ? [{ type: 'planned', by, revision }] : [];
}

/** A manager cannot know the ids of items that come with the same contract, so it may give an item's text. */
function named(items: ItemWithState[], name: string): ItemWithState[] {
  const wanted = essence(name);
  const found = items.filter(({ id, text }) => (/^p\d+$/.test(wanted) ? id : essence(text)) === wanted);
  const open = found.filter(({ state }) => state === 'open');
  return open.length > 0 ? open : found.filter(({ state }) => state === 'done');
}

/** The ids of the items that close if the contract's round passes. */
export function closedBy(run: Planned, { closes }: Contract): string[] | undefined {
  if (!closes) return undefined;
  const items = itemsOf(run);
  return [...new Set(closes.flatMap((name) => named(items, name)[0]?.id ?? []))];
}

function listProblem(run: Planned, { plan = [] }: Contract): string | undefined {
  for (const { id, text } of plan.filter((entry) => entry.id)) {
    const item = run.plan.items.find((each) => each.id === id);
    if (!item) return PLAN.unknown('plan', id as string, openItems(run));
    if (item.by === 'user' && text && essence(text) !== essence(item.text)) return PLAN.notYours(item.id);
  }
  return undefined;
}

function closesProblem(run: Planned, { closes = [], retire }: Contract): string | undefined {
  const items = closes.length > 0 ? itemsOf(run) : [];
  for (const name of closes) {
    const [item, ...others] = named(items, name);
    if (!item) return PLAN.unknown('closes', name, openItems(run));
    if (others.length > 0) return PLAN.ambiguous(name, [item, ...others]);
    if (retire.some(({ subject }) => subject === item.id)) return PLAN.closedAndRetired(item.id);
  }
  return undefined;
}

interface Planning {
  plan: Plan;
  events: RunEvent[];
  problem?: string;
}

/** What a contract makes of the plan. */
export function planning(
  { plan: before, settled }: Planned,
  { contract, checklist }: PlanFacts,
  spoken: number,
): Planning {
  const pinned = checklist ? withUsersEdits(before, [], checklist, spoken) : before;
  // A model that numbers its first list itself means no item by those ids.
  const list = pinned.ids === 0 ? contract.plan?.map(({ id, text }) => (text ? { text } : { id })) : contract.plan;
  const plan = list ? withManagersList({ plan: pinned, settled }, list, spoken) : pinned;
  return {
    plan,
    events: [...(checklist ? planned('user', before, pinned) : []), ...(list ? planned('manager', pinned, plan) : [])],
    problem:
      listProblem({ plan: pinned, settled }, { ...contract, plan: list }) ?? closesProblem({ plan, settled }, contract),
  };
}

/** What a new run starts with. Replacing a run that never had a round does not get rid of its plan. */
export const inheritedPlan = (given: Plan | undefined, replaced: Run | null): Plan =>
  given ?? (replaced && !replaced.round ? replaced.plan : NO_PLAN);

/** What a contract that opens a run makes of the plan. */
export const firstPlanning = (facts: PlanFacts, replaced: Run | null): Planning =>
  planning({ plan: inheritedPlan(facts.given, replaced), settled: {} }, facts, 0);
