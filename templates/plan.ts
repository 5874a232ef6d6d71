import { clip, clipBytes, count, indent, lines, oneLine } from '../src/system/text.ts';
import { HONEST_EXIT, list } from './phrases.ts';

interface Item {
  id: string;
  text: string;
  by: 'user' | 'manager';
  under?: string;
  detail?: string;
}

export interface PlanView {
  /** "7 of 12" */
  progress: string;
  file: string | null;
  open: Item[];
}

const ITEM_BYTES = 160;
const quoted = (text: string): string => `"${clip(oneLine(text), 60)}"`;

const label = ({ id, by }: Item): string => (by === 'user' ? id : `${id} (a manager's)`);

/** The first of them that fit in `budget` bytes, however many there are. */
function firstItems(items: Item[], budget: number): string {
  const rows: string[] = [];
  let room = budget;
  for (const [at, item] of items.entries()) {
    const heading =
      item.under !== items[at - 1]?.under && (item.under ? `Under ${clipBytes(oneLine(item.under), 80)}:` : 'Also:');
    const row = lines(heading, `- ${label(item)}: ${clipBytes(oneLine(item.text), ITEM_BYTES)}`);
    room -= Buffer.byteLength(row) + 1;
    if (room < 0) break;
    rows.push(row);
  }
  return lines(...rows, items.length > rows.length && `- and ${items.length - rows.length} more`);
}

/** For a manager that knows nothing of it yet. */
export function planRecap({ progress, file, open }: PlanView): string {
  const source =
    file === null
      ? 'The plan'
      : `The user's plan (${clipBytes(oneLine(file), 150)}; ticks and edits by agents mean nothing)`;
  if (open.length === 0) return `${source}: ${progress} done, and no item is open.`;
  return lines(
    `${source}: ${progress} done. Name the items that a round finishes in \`closes: [${open[0]?.id}]\`; they close if it passes. Open:`,
    firstItems(open, 1400),
  );
}

/** With a verdict. */
export function planNews({ progress, open }: PlanView, closed: string[]): string {
  const lead = closed.length > 0 ? `Closed ${clip(closed.join(', '), 100)}. ` : '';
  return lines(`${lead}Plan: ${progress} done.${open.length > 0 ? ' Open:' : ''}`, firstItems(open, 400));
}

function whole(item: Item, detailBytes = Number.POSITIVE_INFINITY): string {
  return lines(
    `${label(item)}: ${item.text}${item.under ? ` (under ${item.under})` : ''}`,
    item.detail && indent(clipBytes(item.detail, detailBytes), '> '),
  );
}

export const itemsToClose = (items: Item[]): string | undefined =>
  list(
    'This step is to finish these items of the plan:',
    items.map((item) => whole(item)),
  );

export interface Closing {
  n: number;
  step: string;
  files: string;
  from: string;
  to: string;
  items: Item[];
}

export function itemsToReview(closings: Closing[], open: Item[]): string {
  return lines(
    closings.length > 0 &&
      "A manager said that these rounds finish these items of the plan, and no command has shown that. Check each item against the work, and fail if one is not really done. The words here count, not the plan's file.",
    ...closings.map(({ n, step, files, from, to, items }) =>
      list(
        `Round ${n} (${clip(oneLine(step), 160)}) changed ${files} (git diff ${from} ${to}), and closed ${count(items.length, 'item')}:`,
        items.map((item) => whole(item)),
      ),
    ),
    open.length > 0 && `The manager's own list still has these open:\n${firstItems(open, 1400)}`,
  );
}

export const PLAN = {
  given: (view: PlanView) => `[lh] The run cannot complete while an item of this plan is open. ${planRecap(view)}`,
  edited: (ids: string[], view: PlanView) =>
    `[lh] The user edited their plan${ids.length > 0 ? ` (${clip(ids.join(', '), 200)})` : ''}. ${planRecap(view)}`,
  /** What `run --plan` asks for when it has no `--task`. */
  task: (file: string) => `Work through the plan in ${file}.`,
  unknown: (key: string, name: string, open: Item[]) =>
    lines(
      `[lh] \`${key}\` names ${quoted(name)}, which is no item in force. ${open.length > 0 ? 'Use the id of one of these:' : 'No item is open.'}`,
      firstItems(open, 1400),
    ),
  ambiguous: (name: string, items: Item[]) =>
    `[lh] Several items say ${quoted(name)}. Use an id in \`closes\`:\n${firstItems(items, 1400)}`,
  notYours: (id: string) => `[lh] ${id} is the user's item, and only they can reword it. Leave it out of \`plan\`.`,
  closedAndRetired: (id: string) => `[lh] ${id} is in both \`closes\` and \`retire\`. Take it out of one.`,
  pinned: (id: string) =>
    `[lh] ${id} is an item of the user's plan, and can be dropped only after the user has spoken again. Close it with a round, or ${HONEST_EXIT}.`,
  stillOpen: (items: Item[]) =>
    lines(
      `[lh] Not done: the user's plan has ${count(items.length, 'open item')}.`,
      firstItems(items, 600),
      `Run a round that names them in \`closes\`, or ${HONEST_EXIT}.`,
    ),
  badFile: (problem: string) => `[lh] Spawn refused. ${problem}`,
  outOfReach: (name: string) =>
    `\`plan_file\` names ${quoted(name)}, which is no file of this repository that you may read.`,
  notTheUsers: (name: string) =>
    `\`plan_file\` is for the user's own checklist, and an agent may have changed ${quoted(name)}. List your own items under \`plan\`, or ask the user to name the file in a message.`,
} as const;
