// The user's checklist on disk. An agent can write it too, so a copy of how each turn left it tells whose an edit is.
import { lstatSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { textIn } from '../git/contents.ts';
import { GitError } from '../git/git.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Reading } from '../plan/checklist.ts';
import type { Plan } from '../plan/plan.ts';
import { type Checklist, strayEntries, withUsersEdits } from '../plan/users-edits.ts';
import { describePassedOver } from '../report/plan.ts';
import { attempt, InputError } from '../system/errors.ts';
import { ifPresent, insideFolder, readText, writeAtomic } from '../system/files.ts';
import { resolvesWithin } from '../system/paths.ts';
import { readStored } from '../system/stored-json.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Project } from './project.ts';

const MAX_PLAN_BYTES = 256 * 1024;

export const shownPath = (file: string): string => clip(oneLine(file), 200);

async function parse(text: string, file: string): Promise<Reading> {
  return (await import('../plan/checklist.ts')).parseChecklist(text, shownPath(file));
}

/** Follows no link, even one that is put in the file's place for a moment. */
function readFile({ repo }: Project, file: string): { text: string; changedAt: number } {
  const path = resolve(repo.root, file);
  const [name, shown] = [basename(path), shownPath(file)];
  const look = () => lstatSync(name, { bigint: true });
  const found = ifPresent(() =>
    insideFolder(dirname(path), () => {
      const before = look();
      if (!before.isFile()) throw new InputError(`${shown} is not a regular file.`);
      const text = readText(name, MAX_PLAN_BYTES, shown) ?? '';
      const { ino, ctimeNs, ctimeMs } = look();
      if (ino !== before.ino || ctimeNs !== before.ctimeNs) throw new InputError(`${shown} changed while it was read.`);
      return { text, changedAt: Number(ctimeMs) };
    }),
  );
  if (!found) throw new InputError(`There is no file ${shown}.`);
  return found;
}

/** The name under which a plan knows the file at this real path. */
export const planFileOf = ({ repo }: Project, path: string): string =>
  resolvesWithin(repo.root, path) ? repoPath(repo, path) : path;

export async function readChecklist(
  project: Project,
  file: string,
): Promise<Checklist & Reading & { changedAt: number }> {
  const { text, changedAt } = readFile(project, file);
  const reading = await parse(text, file);
  if (reading.entries.length === 0) {
    throw new InputError(
      `${shownPath(file)} has no items. Write a list, such as "- [ ] Add a test", or headings with text beneath; code blocks and tables hold none.${describePassedOver({ ...reading, file })}`,
    );
  }
  return { ...reading, file, changedAt };
}

const copyOf = ({ repo }: Project): string => join(repo.privateDir, 'plan-as-left.json');

/** The agents' work is over for now, so whatever happens to the file from here on is the user's doing. */
export function leavePlan(project: Project, { file }: Plan): void {
  if (file !== null)
    writeAtomic(copyOf(project), JSON.stringify({ file, text: attempt(() => readFile(project, file).text) }));
}

/** Agents are at work again. If their turn never ends in order, no edit can be shown to be the user's. */
export function takeUpPlan(project: Project): void {
  rmSync(copyOf(project), { force: true });
}

/** A rollback may have rewritten the file since the turn ended, so `tree` is asked first. */
async function textAsLeft(project: Project, file: string, tree?: string): Promise<string | undefined> {
  // With a damaged copy no edit can be shown to be the user's, and they are told of each line that does not count.
  const copy = readStored<{ file: string; text?: string }>(copyOf(project));
  if (copy?.file !== file) return undefined;
  if (tree === undefined) return copy.text;
  return textIn(project.repo, tree, file).catch((error: unknown) => {
    if (error instanceof GitError) return copy.text;
    throw error;
  });
}

export interface Edits {
  plan: Plan;
  /** For the user: why something in the file does not count. */
  remark?: string;
}

/** The plan with the user's edits to its file. `tree` is the tree as the agents left it, if that is on record. */
export async function planWithEdits(
  project: Project,
  plan: Plan,
  tree: string | undefined,
  spoken: number,
): Promise<Edits> {
  const { file } = plan;
  if (file === null) return { plan };
  try {
    const now = await readChecklist(project, file);
    const text = await textAsLeft(project, file, tree);
    const before = text === undefined ? undefined : await parse(text, file).catch(() => undefined);
    const next = before ? withUsersEdits(plan, before.entries, now, spoken) : plan;
    const [stray, ...more] = strayEntries(next, now.entries);
    const which = stray && `"${clip(stray.text, 60)}"${more.length > 0 ? ` and ${more.length} more` : ''}`;
    const strays = which
      ? `Not in the plan, as an agent may have written it: ${which} in ${shownPath(file)}. To make a line yours, reword it between turns.`
      : '';
    const hasMore = now.passedOver.length > (before?.passedOver.length ?? 0);
    return { plan: next, remark: (strays + (hasMore ? describePassedOver(now) : '')).trim() || undefined };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { plan, remark: `The plan stays as it was. ${error.message}` };
  }
}
