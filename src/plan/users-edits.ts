import { essence, match } from './match.ts';
import type { Item, Plan, Wording } from './plan.ts';

export interface Checklist {
  file: string;
  entries: Wording[];
  /** How many of its points are no entries, for want of a checkbox. */
  notes?: number;
  /** The numbers of the lines that look like entries and are none. */
  passedOver?: number[];
}

const differ = (first?: string, second?: string): boolean => essence(first) !== essence(second);

/** The item with what the user did to its entry. `isRepeated`: others have its text, so its place is part of its meaning. */
function edited(item: Item, left: Wording, now: Wording, isRepeated: boolean, spoken: number): Item {
  const take = <Field extends keyof Wording>(field: Field) => (left[field] === now[field] ? item : now)[field];
  const next = { text: take('text'), under: take('under'), detail: take('detail'), ticked: take('ticked') };
  const isNewEdition =
    differ(item.text, next.text) ||
    differ(item.detail, next.detail) ||
    (isRepeated && differ(item.under, next.under)) ||
    (left.ticked && !now.ticked);
  return { ...item, ...next, ...(isNewEdition && { edition: item.edition + 1, spoken }) };
}

/**
 * Takes in what the user did to their checklist, which is how it differs from the entries that the agents `left`.
 * Whatever else sets the file apart from the plan is an agent's doing, and means nothing. With no entries left, the
 * whole file is the user's.
 */
export function withUsersEdits(plan: Plan, left: Wording[], { file, entries }: Checklist, spoken: number): Plan {
  const theirs = plan.items.filter(({ by }) => by === 'user');
  const itemOf = match(
    theirs.filter(({ removed }) => !removed),
    left,
  );
  const leftOf = match(left, entries);
  const inFile = new Set(itemOf.values());
  const isWritten = (entry: Wording) => {
    const was = leftOf.get(entry);
    return !was || (!itemOf.has(was) && (differ(was.text, entry.text) || differ(was.detail, entry.detail)));
  };
  const written = new Set(entries.filter(isWritten));
  const putBack = match(
    theirs.filter((item) => !inFile.has(item)),
    [...written],
    () => false,
  );
  const repeated = new Set([...repeatsIn(left), ...repeatsIn(entries)]);

  let { ids } = plan;
  const listed = entries.flatMap((entry): Item[] => {
    const was = leftOf.get(entry);
    const item = was && itemOf.get(was);
    if (item) return [edited(item, was, entry, repeated.has(essence(entry.text)), spoken)];
    if (!written.has(entry)) return [];
    const earlier = putBack.get(entry);
    if (earlier) return [returned(earlier, entry, file === plan.file, spoken)];
    const ticked = was?.ticked ? undefined : entry.ticked;
    return [{ ...entry, ticked, id: `p${++ids}`, by: 'user', edition: 1, spoken }];
  });
  const placed = new Set(listed.map(({ id }) => id));
  const others = plan.items.filter(({ id }) => !placed.has(id));
  return {
    file,
    ids,
    items: [...listed, ...others.map((item): Item => (inFile.has(item) ? { ...item, removed: true } : item))],
  };
}

/** An item is as it was only if an agent had taken it out of this file. There is no telling whose tick it comes back with. */
function returned(item: Item, entry: Wording, isSameFile: boolean, spoken: number): Item {
  const next = edited(item, item, { ...entry, ticked: entry.ticked && item.ticked }, true, spoken);
  return isSameFile && !item.removed ? next : { ...next, edition: item.edition + 1, spoken, removed: undefined };
}

function repeatsIn(entries: Wording[]): string[] {
  const texts = entries.map(({ text }) => essence(text)).sort();
  return texts.filter((text, at) => text === texts[at - 1]);
}

/** The entries of the file that the plan does not hold in those words. */
export function strayEntries(plan: Plan, entries: Wording[]): Wording[] {
  const held = new Set(plan.items.flatMap(({ by, text }) => (by === 'user' ? essence(text) : [])));
  return entries.filter(({ text, ticked }) => !ticked && !held.has(essence(text)));
}
