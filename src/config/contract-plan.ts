// A contract's `plan` and `closes`, in the forms that models write them.

import type { Listed } from '../plan/managers-list.ts';
import { MAX_ITEMS, MAX_TEXT } from '../plan/plan.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Field } from './yaml-reader.ts';

const BULLET = /^\s*(?:[-*]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;

/** One block of text, where a list was meant, has an item on each line. */
function textsOf(field: Field): string[] {
  const items = field.items();
  if (items[0] !== field) return items.filter((item) => !item.isEmpty).map(textOf);
  if (field.isMap) return field.entries('p2: text').map((entry) => `${entry.name}: ${entry.verbatim()}`);
  return field
    .verbatim()
    .split('\n')
    .map((row) => row.replace(BULLET, ''));
}

function textOf(item: Field): string {
  if (!item.isMap) return item.verbatim();
  const parts = new Map(item.entries('p2: text').map((entry) => [entry.name, entry.verbatim()]));
  const [id, text] = [parts.get('id'), parts.get('text')];
  if (id || text) return [id, text].filter(Boolean).join(': ');
  return [...parts].map(([name, value]) => `${name}: ${value}`).join(' ');
}

export function planIn(field: Field): Listed[] {
  const texts = textsOf(field).map(oneLine).filter(Boolean);
  if (texts.length > MAX_ITEMS) field.fail(`has ${texts.length} items; the limit is ${MAX_ITEMS}.`);
  return texts.map((written) => {
    const [, id, text = id ? '' : written] = /^(p\d+)(?::\s*(.*))?$/.exec(written) ?? [];
    return { id, text: clip(text, MAX_TEXT) || undefined };
  });
}

export function closesIn(field: Field | undefined): string[] | undefined {
  const names = (field ? textsOf(field) : []).map(oneLine).flatMap((name) => {
    if (/^p\d+(?:[\s,]+p\d+)*$/i.test(name)) return name.split(/[\s,]+/);
    return /^(p\d+):/.exec(name)?.[1] ?? (clip(name, MAX_TEXT) || []);
  });
  return names.length > 0 ? names : undefined;
}
