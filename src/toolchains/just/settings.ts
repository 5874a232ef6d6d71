import { child, upwards } from '../../system/folders.ts';
import { operands } from '../settings/arguments.ts';
import type { Settings } from '../settings/declarations.ts';
import { append, type Parts, withDependencies } from '../settings/parts.ts';
import { type Call, FIRST_DEFINITION, type Trace } from '../settings/trace.ts';

/** A recipe with its attributes, a variable, an alias or a setting. */
interface Item {
  name: string;
  isRecipe: boolean;
  /** Whether it acts on every recipe. */
  isGlobal: boolean;
  head: string;
  body: string[];
}

function itemsOf(source: string): Item[] {
  const items: Item[] = [];
  let attributes = '';
  for (const row of source
    .replace(/\\\n\s*/g, ' ')
    .split('\n')
    .filter((line) => /^\s*([^\s#]|#!)/.test(line))) {
    const text = row.trim().replace(/\s+/g, ' ');
    if (/^\s/.test(row)) items.at(-1)?.body.push(text.replace(/^@/, ''));
    else if (text.startsWith('[')) attributes += text;
    else {
      const [, keyword, name = text] = /^(?:(set|export|alias|import\??) )?@?([\w-]+)?/.exec(text) ?? [];
      const isGlobal = keyword !== undefined && keyword !== 'alias';
      items.push({ name, isGlobal, isRecipe: !keyword && !text.includes(':='), head: attributes + text, body: [] });
      attributes = '';
    }
  }
  return items;
}

/** The recipes that `just NAME…` runs, and all that they use. */
function neededBy(source: string, names: string[]): Item[] {
  const items = itemsOf(source);
  const first = items.find(({ isRecipe }) => isRecipe);
  const goals = items.filter((item) => (names.length > 0 ? names.includes(item.name) : item === first));
  const uses = ({ head, body }: Item, { name }: Item) =>
    [head, ...(body.join('\n').match(/\{\{.*?\}\}/g) ?? [])].some((text) => text.split(/[^\w-]+/).includes(name));
  return goals.length > 0 ? withDependencies([...goals, ...items.filter(({ isGlobal }) => isGlobal)], items, uses) : [];
}

async function followJust(trace: Trace, { args, dir }: Call): Promise<void> {
  const { files } = trace;
  const candidates = upwards(dir).flatMap((folder) =>
    files.names(folder).flatMap((name) => (/^\.?justfile$/i.test(name) ? { folder, path: child(folder, name) } : [])),
  );
  const found = candidates.find(({ path }) => files.had(path)) ?? candidates[0];
  if (!found) return;
  const names = operands(args);
  const parts = (text: string): Parts => {
    const all: Parts = {};
    for (const { name, head, body } of neededBy(text, names))
      append(all, name, [head.replace(/(?<=^version := ).*/i, ''), ...body].join('\n'));
    return all;
  };
  const needed = neededBy((await files.before(found.path)) ?? '', names);
  for (const { path } of candidates.slice(0, candidates.indexOf(found) + 1)) {
    trace.watch({ path, parts, mild: needed.length > 0 ? undefined : FIRST_DEFINITION });
  }
  const valueFor = (name: string) =>
    /:= *["'](.*)["']$/.exec(needed.find((item) => item.name === name)?.head ?? '')?.[1] ?? '';
  for (const line of needed.flatMap(({ isRecipe, body }) => (isRecipe ? body : []))) {
    await trace.shell(
      line.replace(/^-/, '').replace(/\{\{ *(.*?) *\}\}/g, (_, name) => valueFor(name)),
      found.folder,
    );
  }
}

export const settings: Settings = { programs: [{ name: /^just$/, follow: followJust }] };
