import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { editAdvice, noTimeLeft, notPassed } from '../../../templates/edits.ts';
import { lintersAmong } from '../../audit/stages/protection/programs.ts';
import type { Check } from '../../config/policy.ts';
import { repoPath } from '../../git/repo-path.ts';
import { RESIDENT_CHECKS } from '../../hosts/launcher.ts';
import { describeResult } from '../../report/describe.ts';
import { awake } from '../../system/clock.ts';
import { within } from '../../system/folders.ts';
import { invocationsIn } from '../../system/shell-text/invocations.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import { inBatches, PLACEHOLDER, withFiles } from '../../workspace/run/file-arguments.ts';
import { Workspace } from '../../workspace/workspace.ts';

/** The advice would be lost if the host gave up on the hook. */
const MAX_SECONDS = RESIDENT_CHECKS - 60;

/** A known linter is not handed a README, which it would only complain of. */
function filesFor({ run }: Check, paths: string[]): string[] {
  // A linter may be named by its path, or inside the text of `sh -c`.
  const words = invocationsIn(run).flatMap(({ words }) => words.join(' ').split(/[\s/"']+/));
  const known = lintersAmong(words);
  const isAlone = known.length === 1 && run.split(PLACEHOLDER).length <= 2;
  return isAlone ? paths.filter((path) => known[0]?.examines?.test(path)) : paths;
}

/** Runs the checks on the edited files, and tells of those that do not pass. `logs` is the folder as a model finds it. */
export async function adviceOn(
  auditor: Auditor,
  checks: Check[],
  edited: string[],
  logs: string,
  seconds: number,
): Promise<string[]> {
  const dir = repoPath(auditor.project.repo, auditor.project.root);
  const paths = edited.filter((path) => within(dir, path)).map((path) => posix.relative(`/${dir}`, `/${path}`));
  const giveUp = awake.now() + Math.min(seconds, MAX_SECONDS) * 1000;
  const advice: string[] = [];
  for (const check of checks) {
    const { name, report } = check;
    const files = filesFor(check, paths);
    const { leftOut } = withFiles(check.run, files);
    if (leftOut.length > 0) advice.push(notPassed(name, leftOut));
    const batches = inBatches(files.filter((path) => !leftOut.includes(path)));
    for (const batch of check.run.includes(PLACEHOLDER) ? batches : batches.slice(0, 1)) {
      const timeout = Math.min(check.timeout, Math.floor((giveUp - awake.now()) / 1000));
      if (timeout < 1) return [...advice, noTimeLeft(name)];
      const result = await Workspace.workingTree(auditor).run({
        kind: 'check',
        name,
        run: withFiles(check.run, batch).run,
        dir,
        timeout,
        report,
      });
      if (result.outcome === 'pass') rmSync(join(auditor.logs, result.log), { force: true });
      else {
        advice.push(editAdvice(name, describeResult(result), result.excerpt, `${logs}/${result.log}`));
        break;
      }
    }
  }
  return advice;
}
