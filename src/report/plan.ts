import type { PlanView } from '../../templates/plan.ts';
import { type Item, itemsOf, type Planned, progressOf, type Standing } from '../plan/plan.ts';
import type { Checklist } from '../plan/users-edits.ts';
import { clip, count, lines, listSome, oneLine } from '../system/text.ts';
import { code, inline } from './markdown.ts';

/** What a manager is told of; nothing if there is no plan. */
export function viewOfPlan(run: Planned): PlanView | undefined {
  const items = itemsOf(run);
  const progress = progressOf(items);
  return progress === undefined
    ? undefined
    : { progress, file: run.plan.file, open: items.filter(({ state }) => state === 'open') };
}

/** "Plan: 7 of 12 done, 1 dropped" */
export function describePlan(items: Pick<Standing, 'state'>[]): string | undefined {
  const progress = progressOf(items);
  const dropped = items.filter(({ state }) => state === 'dropped').length;
  return progress && `Plan: ${progress} done${dropped > 0 ? `, ${dropped} dropped` : ''}`;
}

/** How the user's file was read, so that they can see at once if it was misread. */
export function describePassedOver({ file, passedOver = [] }: Checklist): string {
  const which = `line${passedOver.length > 1 ? 's' : ''} ${listSome(passedOver.map(String), 20)}`;
  return passedOver.length > 0
    ? ` Not in the plan: ${which} of ${clip(oneLine(file), 200)}. An item is a list entry outside quotes, tables and tags.`
    : '';
}

export function describeChecklist(checklist: Checklist): string {
  const { file, entries, notes } = checklist;
  const ticked = entries.filter((entry) => entry.ticked).length;
  const rest = notes ? ` Left as notes, for want of a checkbox: ${count(notes, 'other point')}.` : '';
  return `${clip(oneLine(file), 200)} is the plan: ${count(entries.length, 'item')}${ticked > 0 ? `, ${ticked} ticked` : ''}.${rest}${describePassedOver(checklist)}`;
}

export function describeState({ state, round }: Pick<Standing, 'state' | 'round'>): string {
  return state !== 'done' ? state : round === null ? 'ticked by the user' : `closed by round ${round}`;
}

/** For `verified.md`: where the plan stands, if there is one. */
export function progressBullet(run: Planned): string | undefined {
  const words = describePlan(itemsOf(run));
  return words && `- ${words}`;
}

/** For `verified.md`: these items, as they stand. */
export function itemBullets(run: Planned, items: Item[]): string {
  const wanted = new Set(items.map(({ id }) => id));
  const bullet = (item: Standing) =>
    `- ${item.id} (${item.by}, ${describeState(item)}): ${item.under ? `${inline(item.under)} > ` : ''}${inline(item.text)}`;
  return lines(
    run.plan.file !== null && `- The user's file: ${code(run.plan.file)}`,
    ...itemsOf(run).flatMap((item) => (wanted.has(item.id) ? bullet(item) : [])),
    progressBullet(run),
  );
}

/** For `verified.md`: what became of the items that a round was to close. */
export function closingBullets(run: Planned, closes: string[]): string {
  const items = itemsOf(run).filter(({ id }) => closes.includes(id));
  return lines(
    ...items.map((item) => `- Item ${item.id} (${describeState(item)}): ${inline(clip(item.text, 100))}`),
    progressBullet(run),
  );
}
