import { MAX_FILE_BYTES } from '../../git/snapshot-index.ts';
import type { Finding } from '../findings/findings.ts';
import type { Stage } from '../stage.ts';

/** Where the audited tree is not all that the commands ran on. */
export const snapshotGaps: Stage = ({ seen, oversized, unsettled }) => {
  const found: Finding[] = [];
  if (unsettled.length > 0) found.push({ kind: 'kept-changing', paths: unsettled });
  if (oversized.length > 0) found.push({ kind: 'oversized-changed', changes: oversized, limit: MAX_FILE_BYTES });
  if (seen.unreadable.length > 0) found.push({ kind: 'unreadable', paths: seen.unreadable });
  if (seen.oversized.length > 0) found.push({ kind: 'oversized', paths: seen.oversized, limit: MAX_FILE_BYTES });
  return found;
};
