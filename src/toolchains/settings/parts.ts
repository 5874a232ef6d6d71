/**
 * What in one file bears on checks, each part in a form that a reformat leaves alone. A text must stay as it is.
 * A list may grow, as the list of a workspace's members does. A part that is `true` may come, but not go.
 */
export type Parts = Record<string, string | string[] | true>;

/** Throws if the text does not parse. */
export type PartsReader = (text: string, path: string) => Parts;

/** The name of a part that is the whole file. */
export const WHOLE = '';
const UNREADABLE = 'it does not parse';

/** For a file that does harm by being there, or by changing at all. */
export const anyChange =
  (harm: string): PartsReader =>
  (text) => ({ [harm]: text });

export function partsOf(read: PartsReader, text: string | undefined, path: string): Parts {
  try {
    return text === undefined ? {} : read(text, path);
  } catch {
    return { [UNREADABLE]: text ?? '' };
  }
}

export function differingParts(before: Parts, after: Parts): string[] {
  if (UNREADABLE in after && !(UNREADABLE in before)) return [UNREADABLE];
  return Object.keys({ ...before, ...after }).filter((name) => {
    const [was, is] = [before[name], after[name]];
    if (!Array.isArray(was) || !Array.isArray(is)) return was !== is && is !== true;
    const kept = new Set(is);
    return was.some((item) => !kept.has(item));
  });
}

/** Adds to a part, since a later definition of a name overrides or extends an earlier one. */
export function append(parts: Record<string, unknown>, name: string, text: string): void {
  parts[name] = Object.hasOwn(parts, name) ? `${parts[name]}\n${text}` : text;
}

/** `roots`, and every definition that they name, directly or through another. */
export function withDependencies<T>(roots: T[], all: T[], uses: (user: T, used: T) => boolean): T[] {
  const needed = new Set(roots);
  for (const user of needed) for (const other of all) if (!needed.has(other) && uses(user, other)) needed.add(other);
  return all.filter((item) => needed.has(item));
}
