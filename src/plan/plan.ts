// What remains of a run. The items say what is wanted, and a rollback leaves them alone. What became of each is part
// of the verified state, and goes back with it.

/** One entry of a checklist. */
export interface Wording {
  text: string;
  /** The heading and the entry that it stands under. */
  under?: string;
  /** What is written beneath it. */
  detail?: string;
  ticked?: true;
}

export interface Item extends Wording {
  id: string;
  by: 'user' | 'manager';
  /** Goes up when it is reworded or the user unticks it. What became of an earlier edition says nothing of this one. */
  edition: number;
  /** How many follow-ups the user had sent when this edition came. */
  spoken: number;
  /** Its author took it off the list. */
  removed?: true;
}

export interface Plan {
  /** The user's checklist: from the repository's root, or absolute if it lies outside. */
  file: string | null;
  items: Item[];
  /** How many ids have been given out. */
  ids: number;
}

/** By id: the round that closed an item, or the reason for which it was retired. */
export type Settled = Record<string, { edition: number; round?: number; alreadyMet?: true; retired?: string }>;

export interface Planned {
  plan: Plan;
  settled: Settled;
}

/** An item as it stands. One that is done with no round was ticked by the user. */
export interface ItemWithState extends Item {
  state: 'open' | 'done' | 'dropped';
  round: number | null;
  /** Its round changed nothing. */
  alreadyMet?: true;
}

export const NO_PLAN: Plan = { file: null, items: [], ids: 0 };

export const MAX_ITEMS = 1000;

/** In characters. A longer entry of the user's is whole in its detail. */
export const MAX_TEXT = 300;

export function itemsOf({ plan, settled }: Planned): ItemWithState[] {
  return plan.items.map((item) => {
    const {
      round = null,
      retired = null,
      alreadyMet,
    } = settled[item.id]?.edition === item.edition ? (settled[item.id] ?? {}) : {};
    const isDropped = item.removed || retired !== null;
    return {
      ...item,
      round,
      alreadyMet,
      state: round !== null || item.ticked ? 'done' : isDropped ? 'dropped' : 'open',
    };
  });
}

export const openItems = (run: Planned): ItemWithState[] => itemsOf(run).filter(({ state }) => state === 'open');

/** While there is one, the run cannot complete. */
export const openUserItems = (run: Planned): ItemWithState[] => openItems(run).filter(({ by }) => by === 'user');

/** "7 of 12", which leaves out what was dropped; nothing if there is no plan. */
export function progressOf(items: Pick<ItemWithState, 'state'>[]): string | undefined {
  const having = (wanted: ItemWithState['state']) => items.filter(({ state }) => state === wanted).length;
  return items.length > 0 ? `${having('done')} of ${having('done') + having('open')}` : undefined;
}

export function closing({ plan, settled }: Planned, ids: string[], round: number, alreadyMet?: true): Settled {
  const closed = plan.items.filter(({ id }) => ids.includes(id));
  return { ...settled, ...Object.fromEntries(closed.map(({ id, edition }) => [id, { edition, round, alreadyMet }])) };
}

export function retiring({ plan, settled }: Planned, retire: { subject: string; reason: string }[]): Settled {
  const retired = retire.flatMap(({ subject, reason }) => {
    const item = plan.items.find(({ id }) => id === subject);
    return item ? [[item.id, { edition: item.edition, retired: reason }]] : [];
  });
  return retired.length > 0 ? { ...settled, ...Object.fromEntries(retired) } : settled;
}

/** From one version of a plan to the next, as the journal holds it. */
export interface Revision extends Omit<Plan, 'items'> {
  /** The items that are new or differ. */
  changed: Item[];
  order: string[];
}

const FIELDS = ['text', 'under', 'detail', 'ticked', 'edition', 'removed'] as const;

export function revisionOf(before: Plan, { items, ...rest }: Plan): Revision | undefined {
  const known = new Map(before.items.map((item) => [item.id, item]));
  const changed = items.filter((item) => FIELDS.some((field) => known.get(item.id)?.[field] !== item[field]));
  const order = items.map(({ id }) => id);
  const isSame = changed.length === 0 && rest.file === before.file && order.join() === [...known.keys()].join();
  return isSame ? undefined : { ...rest, changed, order };
}

export function revised(plan: Plan, { file, ids, changed, order }: Revision): Plan {
  const known = new Map([...plan.items, ...changed].map((item) => [item.id, item]));
  return { file, ids, items: order.flatMap((id) => known.get(id) ?? []) };
}
