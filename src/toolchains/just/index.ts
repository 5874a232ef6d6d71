import { child, upwards } from '../../system/folders.ts';
import { operands } from '../settings/arguments.ts';
import type { CheckConfig } from '../settings/declarations.ts';
import { append, type Parts, withDependencies } from '../settings/parts.ts';
import { FIRST_DEFINITION, type ProgramCall, type Trace } from '../settings/trace.ts';
import type { Toolchain } from '../toolchain.ts';

/** Each recipe with its attributes, and each variable, alias and setting. */
function itemsOf(source: string) {
  const rows = source.replace(/\\\n\s*/g, ' ').match(/^[ \t]*([^\s#]|#!).*/gm) ?? [];
  const plain = rows.map((row) => row.trimEnd().replace(/\s+/g, ' ').replace(/^ @/, ' ')).join('\n');
  return plain.split(/\n(?<!^\[.*\n)(?! )/m).map((text) => {
    const [head = '', ...body] = text.split('\n ');
    const [, keyword, name = head] = /^(?:\[.*\n)*(?:(set|export|alias|import\??) )?@?([\w-]+)?/.exec(head) ?? [];
    const mentions = [head, ...(text.match(/\{\{.*?\}\}/g) ?? [])].join().split(/[^\w-]+/);
    const isRecipe = text !== '' && !keyword && !head.includes(':=');
    return { name, head, body, mentions, isRecipe, actsOnAll: keyword !== undefined && keyword !== 'alias' };
  });
}

/** The recipes that `just NAME…` runs, and all that they use. */
function neededBy(source: string, names: string[]) {
  const items = itemsOf(source);
  const first = items.find(({ isRecipe }) => isRecipe);
  const goals = items.filter((item) => (names.length > 0 ? names.includes(item.name) : item === first));
  const roots = goals.length > 0 ? [...goals, ...items.filter(({ actsOnAll }) => actsOnAll)] : [];
  return withDependencies(roots, items, ({ mentions }, { name }) => mentions.includes(name));
}

async function followJust(trace: Trace, { args, dir }: ProgramCall): Promise<void> {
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
  for (const line of needed.flatMap(({ isRecipe, body }) => (isRecipe ? body : [])))
    await trace.shell(
      line.replace(/^-|\{\{ *(.*?) *\}\}/g, (_, name) => valueFor(name)),
      found.folder,
    );
}

const settings: CheckConfig = { programs: [{ name: /^just$/, follow: followJust }] };

export const just: Toolchain = { name: 'just', settings };
