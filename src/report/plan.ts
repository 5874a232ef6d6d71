import type { PlanView } from '../../templates/plan.ts';
import type { Run } from '../journal/state.ts';
import { type ItemWithState, itemsOf, type Planned, progressOf } from '../plan/plan.ts';
import type { Checklist } from '../plan/users-edits.ts';
import { clip, count, listSome, oneLine } from '../system/text.ts';

export interface ItemReport extends ItemWithState {
  /** A manager planned it, and the run completed without a round that closed it. */
  unclosed?: true;
}

export interface PlanReport {
  /** The user's checklist. */
  file: string | null;
  items: ItemReport[];
  /** "7 of 12" and "Plan: 7 of 12 done, 1 dropped"; nothing if there is no plan. */
  progress?: string;
  words?: string;
}

/** With `ids`, it lists only those items. Its figures are always the whole plan's. */
export function planReport(run: Planned & { status?: Run['status'] }, ids?: string[]): PlanReport {
  const all = itemsOf(run).map(
    (item): ItemReport =>
      run.status === 'complete' && item.state === 'open' ? { ...item, state: 'dropped', unclosed: true } : item,
  );
  const wanted = new Set(ids);
  const items = ids ? all.filter(({ id }) => wanted.has(id)) : all;
  return { file: run.plan.file, items, progress: progressOf(all), words: describePlan(all) };
}

/** What a manager is told of; nothing if there is no plan. */
export function viewOfPlan(run: Planned): PlanView | undefined {
  const items = itemsOf(run);
  const progress = progressOf(items);
  return progress === undefined
    ? undefined
    : { progress, file: run.plan.file, open: items.filter(({ state }) => state === 'open') };
}

/** "Plan: 7 of 12 done, 1 dropped" */
export function describePlan(items: Pick<ItemWithState, 'state'>[]): string | undefined {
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

export function describeState({
  state,
  round,
  alreadyMet,
}: Pick<ItemWithState, 'state' | 'round' | 'alreadyMet'>): string {
  if (state !== 'done') return state;
  return round === null ? 'ticked by the user' : `closed by round ${round}${alreadyMet ? ' as already met' : ''}`;
}
