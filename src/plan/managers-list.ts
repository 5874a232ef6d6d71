import { essence, match } from './match.ts';
import { type Item, itemsOf, type Plan, type Planned, type Wording } from './plan.ts';

/** An entry of a contract's `plan`: a new item's text, an id to keep, or an id with new words. */
export interface Listed {
  id?: string;
  text?: string;
}

/** How many of the items that the manager took off its list stay in the plan. The journal has them all. */
const KEPT_REMOVED = 50;

/** The manager's open items become those of its list. What is done stays, and so does all that is the user's. */
export function withManagersList(run: Planned, list: Listed[], spoken: number): Plan {
  const { plan } = run;
  const states = new Map(itemsOf(run).map(({ id, state }) => [id, state]));
  const isOpen = ({ id }: Item) => states.get(id) === 'open';
  const isRevisable = (item: Item) => item.by === 'manager' && isOpen(item);
  const unnamed = plan.items.filter((item) => !list.some(({ id }) => id === item.id));
  const worded = list.filter((entry): entry is Wording => entry.id === undefined);
  const known = match(
    // Of two with one text, it means the open one.
    [...unnamed.filter(isOpen), ...unnamed.filter((item) => !isOpen(item))].map((item) => ({ text: item.text, item })),
    worded,
    ({ item }) => isRevisable(item),
  );

  let { ids } = plan;
  const listed = new Map<string, Item>();
  for (const entry of list) {
    const item = known.get(entry as Wording)?.item ?? plan.items.find(({ id }) => id === entry.id);
    const text = entry.text ?? item?.text ?? '';
    if (!item) listed.set(`p${++ids}`, { id: `p${ids}`, text, by: 'manager', edition: 1, spoken });
    else if (item.by === 'manager') {
      const edition = item.edition + Number(essence(text) !== essence(item.text) || states.get(item.id) === 'dropped');
      listed.set(item.id, { ...item, text, edition, removed: undefined });
    }
  }
  const others = plan.items
    .filter(({ id }) => !listed.has(id))
    .map((item): Item => (isRevisable(item) ? { ...item, removed: true } : item));
  const forgotten = new Set(others.filter(({ by, removed }) => by === 'manager' && removed).slice(0, -KEPT_REMOVED));
  return { file: plan.file, ids, items: [...others.filter((item) => !forgotten.has(item)), ...listed.values()] };
}
