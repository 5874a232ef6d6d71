import type { Repository } from '../git/repository.ts';
import type { Excuse } from '../run/contract.ts';
import { pathMatcher } from './paths.ts';

/** The waiver that covers a path, if one does. `dir` is the folder that the contract was written in. */
export function waiverForPath(repo: Repository, dir: string, waivers: Excuse[], path: string): Excuse | undefined {
  return waivers.find(({ subject }) => pathMatcher(repo, dir, [subject])(path));
}
