import type { Repository } from '../../../git/repository.ts';
import { withAllTexts } from '../../changed-files.ts';
import type { Finding } from '../../findings/findings.ts';
import type { Doubt } from '../../findings/tests.ts';
import { rewritten } from '../../judge/intact.ts';
import type { ChangedFile } from '../../judge/test-files.ts';
import { MAX_WAIVABLE } from '../../judge/waivers.ts';

/** The change that edited the tests. */
interface Edit {
  from: string;
  to: string;
  files: ChangedFile[];
  /** In the final audit, the round that made it. */
  round?: number;
}

/** Earlier tests that could not be run prove nothing, so a file that was rewritten needs a waiver. */
export async function unprovenTests(
  repo: Repository,
  { from, to, files, round }: Edit,
  doubts: Doubt[],
): Promise<Finding[]> {
  if (doubts.length === 0) return [];
  const doubted = [...new Set(doubts.flatMap(({ paths }) => paths))];
  const unproven = rewritten(await withAllTexts(repo, from, to, files), doubted);
  if (unproven.length === 0) return [{ kind: 'extended-tests-not-run', paths: doubted, doubts, round }];
  return unproven.slice(0, MAX_WAIVABLE).map((subject) => {
    const doubt = doubts.find(({ paths }) => paths.includes(subject)) as Doubt;
    return { kind: 'rewritten-tests-not-run', subject, doubt, round };
  });
}
