import type { Finding } from '../findings/findings.ts';
import type { Stage } from '../stage.ts';

/** How the commands of later audits will differ from this one's. */
export const newCommands: Stage = ({ agenda, adoption }) => [
  ...agenda.followed.map((criterion): Finding => ({ kind: 'criterion-followed', ...criterion })),
  ...adoption.checks.map(({ run }): Finding => ({ kind: 'check-adopted', run })),
];
