import { ARTIFACT_LIMITS, type Artifacts, type Omission } from '../journal/artifacts.ts';
import { listSome } from '../system/text.ts';

const WHY: Record<Omission, string> = {
  'not-plain': 'a link, or no plain file',
  'too-large': `over ${ARTIFACT_LIMITS.bytes / 1024 ** 2} MB in all`,
  'too-many': `over ${ARTIFACT_LIMITS.files} files`,
  'too-deep': `over ${ARTIFACT_LIMITS.depth} folders deep`,
  'odd-name': 'the name is too long, or no plain text',
  changing: 'changed while it was copied',
  unrecorded: 'never looked at, and too large for Codex to record',
  'not-copied': 'could not be copied',
};

type Quote = (name: string) => string;

/** "a.png, b.png and 4 more (over 100 files); c (a link, or no plain file)" */
export function describeLeftOut({ leftOut }: Artifacts, quote: Quote): string {
  const more = (amount: number) => (amount > 0 ? ` and ${amount} more` : '');
  return leftOut
    .map(({ why, names, count }) => `${names.map(quote).join(', ')}${more(count - names.length)} (${WHY[why]})`)
    .join('; ');
}

/** "a.png, b.png, in logs/check-1f/. Left out: …". With no `logs`, the folder is not named. */
export function describeArtifacts(artifacts: Artifacts, quote: Quote, logs?: string, limit = 10): string {
  const { folder, files } = artifacts;
  const names = files.map(({ name }) => quote(name));
  const where = logs === undefined ? '' : `, in ${quote(`${logs}/${folder}/`)}`;
  const leftOut = describeLeftOut(artifacts, quote);
  return `${names.length > 0 ? listSome(names, limit) + where : 'none'}${leftOut && `. Left out: ${leftOut}`}`;
}
