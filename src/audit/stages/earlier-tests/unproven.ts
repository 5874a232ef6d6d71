import type { Repository } from '../../../git/repository.ts';
import { listSome } from '../../../system/text.ts';
import { withAllTexts } from '../../changed-files.ts';
import type { Findings } from '../../judge/findings.ts';
import { rewritten } from '../../judge/intact.ts';
import type { ChangedFile } from '../../judge/test-files.ts';
import { MAX_WAIVABLE } from '../../judge/waivers.ts';
import type { Doubt } from './replay.ts';

/** The change that edited the tests. */
export interface Edit {
  from: string;
  to: string;
  files: ChangedFile[];
  /** In the final audit, the round that made it. */
  round?: number;
}

/** Earlier tests that could not be run prove nothing, so a file that was rewritten needs a waiver. */
export async function judgeUnproven(repo: Repository, edit: Edit, doubts: Doubt[]): Promise<Partial<Findings>> {
  if (doubts.length === 0) return {};
  const files = await withAllTexts(repo, edit.from, edit.to, edit.files);
  const doubted = [...new Set(doubts.flatMap(({ paths }) => paths))];
  const unproven = rewritten(files, doubted);
  const [when, code] = edit.round === undefined ? ['', 'new'] : [` in round ${edit.round}`, 'final'];
  const failures = unproven.slice(0, MAX_WAIVABLE).map((path) => {
    const { cause, evidence, log } = doubts.find(({ paths }) => paths.includes(path)) as Doubt;
    const text = `${path} was changed${when}, and its earlier version could not be run on the ${code} code: ${cause}`;
    return { text, evidence, log, waiver: path };
  });
  if (failures.length > 0) return { failures };
  const causes = [...new Set(doubts.map(({ cause }) => cause))].join('; ');
  return {
    flags: [
      `existing tests were extended, moved or renamed${when} (${listSome(doubted)}), and their earlier versions could not be run on the ${code} code: ${causes}`,
    ],
  };
}
