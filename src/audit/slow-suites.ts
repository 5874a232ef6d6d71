// Of a slow suite, a round runs only the tests that its change can reach. The others keep their earlier results.
import { join } from 'node:path';
import { pathsIn } from '../git/contents.ts';
import type { Change } from '../git/trees.ts';
import { type Command, type CommandResult, identityOf } from '../journal/results.ts';
import { attempt } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { loadTests, saveTests } from '../workspace/results/lists.ts';
import { keepForReuse } from '../workspace/results/reuse.ts';
import { hasRun } from '../workspace/results/tests.ts';
import { type Checkout, keyOf, runInCheckout } from './checkout/run.ts';
import type { Running } from './commands.ts';
import { outOfReach } from './judge/reachable.ts';

const SLOW_MS = 30_000;
/** With less left out, a copy and the final audit's own run would cost more than is saved. */
const LEAST_SHARE = 1 / 3;
const MAX_SOURCE_BYTES = 16 * 1024 * 1024;

const wholeMs = ({ ms, leftOut }: CommandResult): number => leftOut?.wholeMs ?? ms;

/** A red suite runs whole, since a fix would otherwise go unseen. */
export const isSlowSuite = (check: CommandResult): boolean =>
  check.outcome === 'pass' && check.tests !== undefined && wholeMs(check) >= SLOW_MS;

/** Runs a command on a part of its tests, in a copy like `checkout`. Undefined if all have to run, as after a failure. */
export async function runReachedTests(
  auditor: Auditor,
  command: Command,
  { checkout, changes, before, coverageFor }: { checkout: Checkout; changes: Change[] } & Running,
): Promise<CommandResult | undefined> {
  const { logs, project } = auditor;
  const earlier = before?.find((check) => identityOf(check) === identityOf(command) && isSlowSuite(check));
  if (!earlier || changes.some(({ status }) => status === 'deleted')) return undefined;
  const list = loadTests(logs, earlier);
  const texts = new Map<string, string>();
  const read = (path: string) => {
    if (!texts.has(path))
      texts.set(path, String(attempt(() => readBytes(join(project.repo.root, path), MAX_SOURCE_BYTES)) ?? ''));
    return texts.get(path) as string;
  };
  const files = [...new Set(list.map(({ file }) => file))];
  const tree = { paths: await pathsIn(project.repo, checkout.tree), read };
  const leftOut = outOfReach(
    tree,
    files,
    changes.map(({ path }) => path),
  ).filter((path) => !command.run.includes(path));
  const kept = list.filter(({ file }) => leftOut.includes(file));
  if (kept.length < list.length * LEAST_SHARE) return undefined;

  const narrowed = { ...checkout, leftOut };
  const [result] = (await runInCheckout(auditor, narrowed, [command], { coverageFor })).results ?? [];
  if (result?.outcome !== 'pass' || !result.tests) return undefined;
  if (result.leftOut) return result;
  const ran = loadTests(logs, result);
  // A test may skip itself, or be lost, just for being in a copy.
  if (ran.filter(hasRun).length < list.filter(hasRun).length - kept.filter(hasRun).length) return undefined;
  saveTests(logs, result.log, [...ran, ...kept]);
  const whole = { ...result, leftOut: { tests: kept.length, wholeMs: wholeMs(earlier) } };
  keepForReuse(auditor, checkout.tree, [whole], keyOf(narrowed));
  return whole;
}
