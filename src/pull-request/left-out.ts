import { join, relative } from 'node:path';
import { commitOf } from '../git/commits.ts';
import type { Audit } from '../journal/results.ts';
import type { Project } from '../project/project.ts';
import { messageOf } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { readStored } from '../system/stored-json.ts';
import { clip, count, lines, listSome, oneLine } from '../system/text.ts';
import { typed } from '../toolchains/place.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { loggedCommits } from './branch-log.ts';
import { type BranchContext, contextOf } from './context.ts';
import { type Difference, describeDifference, differencesFrom, unseenIn } from './differences.ts';
import type { TipAudit } from './tip.ts';
import { auditTip, tellingDifferences } from './tip.ts';
import { isKitsFile } from './users-files.ts';
import { type VerifiedWork, verifiedWork } from './work.ts';

/** Public in the JSON of `branch`, `status` and `run`: add to it, and take nothing away. */
export interface LeftOut {
  name: string;
  /** Each path where the files that the checks ran with differ from the branch. */
  leftOut: string[];
  differences: Difference[];
  /** How the branch fares without them, once that has been tried. */
  tip?: TipAudit;
  /** Why they could not be compared. */
  problem?: string;
}

/** The latest comparison. It can read every file, so it is kept while the branch and the audited files stay the same. */
const keptIn = ({ store }: Project, id: string) => join(store.folder(id), 'left-out.json');
const keyOf = (name: string, audit: Audit | undefined, tip: string) =>
  JSON.stringify([name, tip, audit?.tree, audit && [...unseenIn(audit)]]);

interface Kept {
  key: string;
  found: LeftOut;
}

/** With an `auditor`, a branch that differs from the audited files is audited itself. */
export async function leftOutOf(
  context: BranchContext,
  { work, audit, run: state }: VerifiedWork,
  name: string,
  tip: string | null,
  auditor?: () => Promise<Auditor>,
): Promise<LeftOut> {
  const { project, run } = context;
  if (!audit || !tip) return { name, leftOut: [], differences: [] };
  const logged = loggedCommits(project, run).filter((each) => each.name === name);
  const refused = work.flatMap(({ key }) => logged.findLast((each) => each.key === key)?.refused ?? []);
  const differences = (await differencesFrom(context, audit, tip)).map(
    (each): Difference => (refused.includes(each.path) ? { ...each, why: 'refused' } : each),
  );
  const kept = readStored<Kept>(keptIn(project, run));
  const earlier = kept?.key === keyOf(name, audit, tip) ? kept.found.tip : undefined;
  const found: LeftOut = { name, leftOut: differences.map(({ path }) => path), differences, tip: earlier };
  const telling = tellingDifferences(project, differences);
  // A failure may have been put right outside the tree, as by an install.
  if (auditor && telling.length > 0 && !earlier?.passed) {
    found.tip = await auditor()
      .then((ready) => auditTip(ready, state, audit, tip, telling))
      .catch((error) => ({ passed: null, reasons: [oneLine(messageOf(error))] }));
  }
  writeAtomic(keptIn(project, run), JSON.stringify({ key: keyOf(name, audit, tip), found }));
  return found;
}

/** The same for the run's branch that was written last and still exists, as it is now. */
export async function latestBranch(project: Project, id: string): Promise<LeftOut | undefined> {
  const { repo, store } = project;
  const logged = store.isPruned(id) ? [] : loggedCommits(project, id).reverse();
  for (const name of new Set(logged.map((each) => each.name))) {
    const tip = await commitOf(repo, `refs/heads/${name}`);
    if (!tip) continue;
    const verified = verifiedWork(store, id);
    const kept = readStored<Kept>(keptIn(project, id));
    if (kept?.key === keyOf(name, verified.audit, tip)) return kept.found;
    try {
      return await leftOutOf(await contextOf(project, verified), verified, name, tip);
    } catch (error) {
      return { name, leftOut: [], differences: [], problem: messageOf(error) };
    }
  }
  return undefined;
}

const NAMED = 20;

/** An item for each difference. The kit's own files, which are many while it is not committed, share the last. */
export function leftOutItems(project: Project, { differences }: LeftOut, quote = oneLine): string[] {
  const isKits = ({ path, status }: Difference) => status === 'added' && isKitsFile(project, path);
  const kits = differences.filter(isKits).length;
  const others = differences.filter((each) => !isKits(each));
  // Where only some are shown, those with a reason are the ones that a reader does not expect.
  const listed = [...others.filter(({ why }) => why), ...others.filter(({ why }) => !why)];
  return [
    ...listed.map((each) => `${quote(each.path)} (${describeDifference(each)})`),
    ...(kits > 0 ? [`${count(kits, 'file')} of the kit`] : []),
  ];
}

export function describeLeftOut(project: Project, branch: LeftOut): string | false {
  const [name, items] = [oneLine(branch.name), leftOutItems(project, branch)];
  if (branch.problem)
    return `The branch ${name} could not be compared with the audited files: ${oneLine(branch.problem)}`;
  const rest = items.length > NAMED ? '. `--json` lists them all.' : '';
  if (items.length === 0) return false;
  return lines(
    `Not on the branch ${name}, though the checks ran with them: ${listSome(items, NAMED)}${rest}`,
    describeTip(project, branch),
  );
}

export function describeTip(project: Project, { name, tip, differences }: LeftOut): string | undefined {
  if (!tip) return undefined;
  const reasons = clip(tip.reasons.join('; '), 600);
  if (tip.passed) return 'A clean checkout of the branch passes without them.';
  if (tip.passed === null) return `Whether the branch passes without them is NOT known: ${reasons}`;
  const addable = tellingDifferences(project, differences)
    .filter(({ why }) => !why)
    .slice(0, 3);
  const flags = addable.map(({ path }) => `--include ${typed(relative(project.cwd, join(project.repo.root, path)))}`);
  const way =
    flags.length > 0 ? ` Take in what it needs, as with ${advice(oneLine(`branch ${name} ${flags.join(' ')}`))}.` : '';
  return `The branch FAILS without them: ${reasons}.${way}`;
}
