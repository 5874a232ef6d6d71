// The user's edits that no commit holds. An agent that puts back the committed version of a file wipes them.

import { posix } from 'node:path';
import { structuredPatch } from 'diff';
import { commitOf } from '../../git/commits.ts';
import { repoPath } from '../../git/repo-path.ts';
import { entriesIn } from '../../git/staging.ts';
import { hasObject, withRenames } from '../../git/trees.ts';
import type { Version, Versions } from '../../git/versions.ts';
import { versionsBetween } from '../../git/versions.ts';
import type { Finding } from '../findings/findings.ts';
import { waiverForPath } from '../judge/waivers.ts';
import { isKitFile } from '../kit-files.ts';
import type { Stage } from '../stage.ts';

/** Past this many changed lines, only the very same file counts as the earlier version. */
const MAX_EDIT = 2000;

const linesOf = ({ text }: Version): string => `\n${text.replace(/^\ufeff|[ \t\r]+$/gm, '').trimEnd()}\n`;

/** Whether `now` reads as it did before the edit, in every place that the edit touched, while `base` does not. */
function isUndone({ before, after }: Versions, base: Version | undefined, now: Version | undefined): boolean {
  if (!before || !now) return !before && !now && base !== undefined;
  if (now.id === before.id)
    return base?.id !== before.id && (!after || after.text.includes('\0') || linesOf(after) !== linesOf(before));
  if (!after || !base) return false;
  const patch = structuredPatch('', '', linesOf(before), linesOf(after), '', '', {
    context: 1,
    maxEditLength: MAX_EDIT,
  });
  const sides = (patch?.hunks ?? []).map(({ lines }) =>
    ['+', '-'].map(
      (other) =>
        `\n${lines
          .flatMap((line) => (line[0] === other ? [] : line.slice(1)))
          .join('\n')
          .trim()}`,
    ),
  );
  const readsAsBefore = (version: Version) =>
    sides.every(([earlier = '', edited = '']) => hasLines(version, earlier) && !hasLines(version, edited));
  const [earlier, left] = [before, now].map((version) => new Set(linesOf(version).split('\n')));
  const keepsSome = linesOf(after)
    .split('\n')
    .some((line) => !earlier?.has(line) && left?.has(line));
  return sides.length > 0 && !keepsSome && readsAsBefore(now) && !readsAsBefore(base);
}

const hasLines = (version: Version, part: string): boolean => linesOf(version).includes(`${part.trim()}\n`);

export const usersEdits: Stage = async ({ auditor, rules, tree, byAgents }) => {
  const { repo } = auditor.project;
  const { run, base } = rules;
  if (!run?.head || !(await hasObject(repo, run.head))) return [];
  const changed = new Set(byAgents.map(({ path }) => path));
  const spans = [{ from: run.head, to: run.baseline }, ...run.history.filter(({ by }) => by === 'user')];
  const edits = new Map<string, Versions>();
  for (const { from, to } of spans) {
    if (!(await hasObject(repo, from)) || !(await hasObject(repo, to))) continue;
    for (const edit of await versionsBetween(repo, from, to, (path) => changed.has(path))) {
      if (changed.has(edit.path) && !isKitFile(posix.relative(repoPath(repo, auditor.project.root), edit.path)))
        edits.set(edit.path, edit);
    }
  }
  if (edits.size === 0) return [];

  const moved = new Set((await withRenames(repo, base.tree, tree, byAgents)).map(({ from }) => from));
  const committed = await entriesIn(repo, (await commitOf(repo, 'HEAD')) ?? run.head);
  const undone = (await versionsBetween(repo, base.tree, tree, (path) => edits.has(path))).filter((file) => {
    const edit = edits.get(file.path);
    const isCommitted = committed.get(file.raw)?.split(/[ \t]/)[1] === edit?.after?.id;
    return edit && !isCommitted && !moved.has(file.path) && isUndone(edit, file.before, file.after);
  });
  return undone.map(({ path }): Finding => {
    const waiver = waiverForPath(repo, rules.dir, rules.waivers, path);
    return { kind: 'users-edit-undone', path, waiver };
  });
};
