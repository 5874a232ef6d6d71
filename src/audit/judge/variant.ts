import type { Replacement } from '../../git/versions.ts';
import { languageOf } from '../../toolchains/lookup.ts';
import { follow, namesIn, successorOf } from './follow.ts';
import { mayHoldInlineTests, withEarlierTests } from './inline.ts';
import { type ChangedFile, isSetUp, isTestEdit } from './test-files.ts';

/** How a scratch copy differs from the audited tree. */
export interface Variant {
  replacements: Replacement[];
  /** Texts by path, written over the rest. */
  writes: Record<string, string>;
}

export const AS_IT_IS: Variant = { replacements: [], writes: {} };

/**
 * The new code with the checkpoint's tests. Test files that the round added go, since they could clash with the
 * earlier ones or lend them a hand. With `following`, the earlier tests take the new imports, names and places.
 */
export function earlierVariant(files: ChangedFile[], isWaived: (path: string) => boolean, following: boolean): Variant {
  const variant: Variant = { replacements: [], writes: {} };
  const names = namesIn(following ? files.filter(({ isTest }) => !isTest) : []);
  const adapt = (path: string) => (earlier: string, later: string) =>
    following ? follow(path, earlier, later, names) : earlier;
  for (const file of files.filter(({ path }) => !isWaived(path))) {
    const { path, raw, before, after, isTest } = file;
    // New source may need it: as a module that it declares, or as data.
    const needed = languageOf(path)?.declaredBySource?.test(path) || (following && !after?.text);
    if (!before && isTest && !needed) variant.replacements.push({ raw });
    if (!before || !isTestEdit(file)) continue;
    const successor = after ? file : successorOf(file, files);
    const later = successor?.after?.text;
    if (!isTest) {
      const others = files.filter((other) => other !== successor).map((other) => other.after?.text ?? '');
      if (successor && later)
        variant.writes[successor.path] = withEarlierTests(path, before.text, later, others, adapt(path));
    } else if (following && successor && later && before.text) {
      variant.writes[successor.path] = adapt(path)(before.text, later);
    } else variant.replacements.push({ raw, version: before });
  }
  return variant;
}

/** The checkpoint's code with the new tests, and with the new manifests and settings that it takes to run them. */
export function unchangedVariant(files: ChangedFile[]): Variant {
  const variant: Variant = { replacements: [], writes: {} };
  for (const { path, raw, before, after } of files.filter((file) => !file.isTest && !isSetUp(file.path))) {
    if (before && after && mayHoldInlineTests(path))
      variant.writes[path] = withEarlierTests(path, after.text, before.text);
    else variant.replacements.push({ raw, version: before });
  }
  return variant;
}
