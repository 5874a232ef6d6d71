// Finds out by trying whether the checks need a build before them in a clean checkout, and which.

import { sortOutside } from '../audit/checkout/ignored.ts';
import { fallsShort, runInCheckout } from '../audit/checkout/run.ts';
import { buildCommand } from '../audit/commands.ts';
import { isSource } from '../audit/judge/test-files.ts';
import type { Policy } from '../config/policy.ts';
import { snapshot } from '../git/snapshot.ts';
import type { CommandResult } from '../journal/results.ts';
import { commandOf } from '../journal/results.ts';
import { detectBuilds } from '../toolchains/detect.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { allUsers } from '../workspace/ignored/inventory.ts';
import { listOutside } from '../workspace/ignored/listing.ts';
import { observe } from '../workspace/results/lists.ts';
import { endingBy } from './doctor/try-command.ts';
import type { OnProgress } from './finding.ts';

/** `tried` are the checks' results in the working tree. Undefined if no build that can be detected helps them. */
export async function findBuild(
  auditor: Auditor,
  policy: Policy,
  tried: CommandResult[],
  deadline: number | undefined,
  { starting }: OnProgress,
): Promise<string | undefined> {
  const { project, logs } = auditor;
  const { repo } = project;
  const builds = policy.build === undefined ? detectBuilds(project.root, repo.root) : [];
  const ended = tried.filter(({ outcome }) => outcome === 'pass' || outcome === 'fail');
  if (builds.length === 0 || ended.length === 0) return undefined;

  const { tree } = await snapshot(repo);
  const outside = await listOutside(repo);
  const { kept, outputs } = sortOutside(repo.root, { outside, inventory: allUsers('', outside) });
  const inCheckout = async (ignored: string[], results: CommandResult[], run?: string) => {
    starting(`Running the checks in a clean checkout${run ? `, after \`${run}\`` : ''}`);
    const build = run === undefined ? undefined : endingBy(buildCommand(project, policy, run), deadline);
    const commands = results.map((result) => endingBy(commandOf(result), deadline));
    return (await runInCheckout(auditor, { tree, ignored, version: '', paths: [], build }, commands)).results ?? [];
  };
  // Ignored code may be what a build has made, or the user's own settings. It is first tried as the one, then as the other.
  const withoutCode = kept.filter((path) => outside.get(path)?.kind !== 'file' || !isSource(path));
  let wanting = ended;
  for (const ignored of withoutCode.length < kept.length ? [withoutCode, kept] : [kept]) {
    const unbuilt = outputs.length > 0 || ignored.length < kept.length ? await inCheckout(ignored, wanting) : ended;
    wanting = unbuilt.filter(({ outcome, tests }) => outcome === 'fail' || tests?.skipped);
    if (wanting.length === 0) return undefined;
    const gains = (result: CommandResult, at: number) =>
      result.outcome !== 'timeout' && fallsShort(observe(logs, wanting[at] as CommandResult), observe(logs, result));
    for (const run of builds) if ((await inCheckout(ignored, wanting, run)).some(gains)) return run;
  }
  return undefined;
}
