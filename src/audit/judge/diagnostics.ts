import { posix } from 'node:path';
import type { Change } from '../../git/trees.ts';
import type { Diagnostic } from '../../toolchains/diagnostics/format.ts';
import { WARNING } from '../../toolchains/diagnostics/format.ts';
import type { Diagnostics } from '../../toolchains/diagnostics/read.ts';
import { CHECKERS, crossesFiles } from '../../toolchains/lookup.ts';

/** A message without what shifts while the error stays: line numbers, counts, and the way up to an import. */
const gist = ({ message }: Diagnostic): string => message.replace(/\b\d+\b/g, '#').replace(/\.\.?\//g, '');

/** Pairs off those with the same key, one for one, and returns what is left on each side. */
function unpaired(old: Diagnostic[], now: Diagnostic[], key: (one: Diagnostic) => string | undefined) {
  const waiting = new Map<string | undefined, Diagnostic[]>();
  for (const one of old.toReversed()) {
    const list = waiting.get(key(one)) ?? [];
    waiting.set(key(one), list);
    list.push(one);
  }
  const fresh = now.filter((one) => key(one) === undefined || !waiting.get(key(one))?.pop());
  return { gone: [...waiting.values()].flat(), fresh };
}

/** A tool's failing warnings come to light apart from its errors. */
const source = ({ tool, message }: Diagnostic): string => (message.startsWith(WARNING) ? `${tool} warnings` : tool);

const TRUNCATING = CHECKERS.filter(({ truncates }) => truncates).map(({ name }) => name);

const sourcesOf = ({ found }: Diagnostics): Set<string> => new Set(found[0] ? found.map(source) : TRUNCATING);

/** The crate or package, as far as a path shows it. */
const unit = ({ tool, file }: Diagnostic): string =>
  `${tool}:${/^(.*\/|)src\//.exec(file)?.[1] ?? posix.dirname(file)}`;

const total = ({ found, unlisted }: Diagnostics): number => found.length + unlisted;

/** The diagnostics that `changes` brought. `more` is the growth that only the tool's own count shows. */
export function newDiagnostics(
  before: Diagnostics,
  after: Diagnostics,
  changes: Change[],
): { added: Diagnostic[]; more: number } {
  const status = new Map(changes.map((change) => [change.path, change.status]));
  // Lines only choose which of two identical errors is named as the new one.
  const unmoved = unpaired(before.found, after.found, (one) => `${one.file}\0${one.line}\0${gist(one)}`);
  const shifted = unpaired(unmoved.gone, unmoved.fresh, (one) => `${one.file}\0${gist(one)}`);
  const { gone, fresh } = unpaired(shifted.gone, shifted.fresh, (one) =>
    (status.get(one.file) ?? 'modified') === 'modified' ? undefined : gist(one),
  );

  // An error that went from an untouched file was not fixed: an earlier tool or pass now fails in front of it.
  const fixed = gone.filter((one) => status.has(one.file) || crossesFiles(one));
  const spoke = sourcesOf(before);
  const stillSpeaks = sourcesOf(after);
  const masked = new Set(gone.filter((one) => !status.has(one.file) && !crossesFiles(one)).map(source));
  const wayCleared = [...spoke].some((name) => !stillSpeaks.has(name) && !masked.has(name));
  const reached = new Set(before.found.map(unit));
  const grew = total(after) > total(before);
  const mayBeMoved = changes.some((change) => change.status === 'deleted');

  const wasHidden = (one: Diagnostic): boolean => {
    const touched = status.get(one.file);
    if (!spoke.has(source(one))) {
      if (touched || before.clean?.includes(one.tool)) return false;
      return !crossesFiles(one) || wayCleared;
    }
    // Which ones a tool lists is a matter of chance, so there its count decides.
    if (before.unlisted > 0) return !touched || (!grew && (touched === 'modified' || mayBeMoved));
    if (touched || !before.partial) return false;
    // With nothing fixed, the tool got no further in that unit than it did before.
    return !(crossesFiles(one) && fixed.length === 0 && reached.has(unit(one)));
  };

  const added = fresh.filter((one) => !wasHidden(one));
  const counted = before.unlisted + after.unlisted > 0 && !before.partial;
  const comparable = counted && [...stillSpeaks].every((name) => spoke.has(name));
  return { added, more: comparable ? Math.max(0, total(after) - total(before) - added.length) : 0 };
}
