// A private key, or a secret of the user's, that a change would commit.

import { pathsMatching, textIn } from '../../git/contents.ts';
import { prepareForSecrets } from '../../git/dotenv.ts';
import { repoPath } from '../../git/repo-path.ts';
import { secretValues } from '../../system/secrets.ts';
import { literally } from '../../system/text.ts';
import type { Finding } from '../findings/findings.ts';
import { waiverForPath } from '../judge/waivers.ts';
import type { Stage } from '../stage.ts';

const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\s"'+,]|\\[rn]|[\w-]+: [^\n]*){1,200}?([A-Za-z\d+/]{40,})/g;
/** A bundler puts these into the page that it builds. */
const PUBLIC = /(^|_)(PUBLIC|PUBLISHABLE)_|^(VITE|REACT_APP)_/;
const MIN_LENGTH = 8;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** A password that is a plain word counts only where it is all of a value. */
function placeOf(text: string, value: string): number {
  if (!/^[a-z_-]{1,15}$/i.test(value)) return text.indexOf(value);
  return text.search(new RegExp(`(?<=["'\`=:] ?)${literally(value)}(?=["'\`@]|\\s*$)`, 'm'));
}

export const secrets: Stage = async ({ auditor, rules, tree, changes, ignored }) => {
  const { repo } = auditor.project;
  const written = changes.flatMap(({ path, status }) => (status === 'deleted' ? [] : path));
  if (written.length === 0) return [];
  await prepareForSecrets(repo);
  // A dotenv file that an agent made holds no secret of the user's.
  const isUsers = (file: string) =>
    !ignored?.made.includes(repoPath(repo, file)) && !written.includes(repoPath(repo, file));
  const values = [...secretValues(isUsers)].filter(
    ([value, name]) => value.length >= MIN_LENGTH && !PUBLIC.test(name) && !value.includes('\n'),
  );

  const found: Finding[] = [];
  for (const path of await pathsMatching(
    repo,
    tree,
    ['PRIVATE KEY', ...values.map(([value]) => literally(value))],
    written,
  )) {
    const text = await textIn(repo, tree, path);
    const candidates = [
      ...[...text.matchAll(PRIVATE_KEY)].map((match) => ({
        value: match[1] as string,
        at: match.index,
        name: undefined,
      })),
      ...values.map(([value, name]) => ({ value, at: placeOf(text, value), name })),
    ];
    for (const { value, at, name } of candidates.filter(({ at }) => at >= 0)) {
      // What the repository already holds, as in `.env.example` or a fixture, is not being leaked now.
      if ((await pathsMatching(repo, rules.base.tree, [literally(value)])).length > 0) continue;
      found.push({
        kind: 'secret',
        path,
        line: lineAt(text, at),
        name,
        waiver: waiverForPath(repo, rules.dir, rules.waivers, path),
      });
      break;
    }
  }
  return found;
};
