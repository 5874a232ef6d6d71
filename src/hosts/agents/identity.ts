// To its host, each agent of `run` is the root of a session. So `run` tells that session's hook server whom it serves.
import type { Origin } from '../events.ts';

/** The manager's session and turn, and the id of the executor or reviewer; null for the manager itself. */
export type Identity = Pick<Origin, 'session' | 'turn' | 'agent'>;

/** Only the host's command line sets it, which no agent can change. */
export const IDENTITY_VARIABLE = 'LH_AGENT';

/** For the hook server. It is not passed on, since a check may start a host too. */
export function takeIdentity(): Identity | undefined {
  const json = process.env[IDENTITY_VARIABLE];
  delete process.env[IDENTITY_VARIABLE];
  return json ? JSON.parse(json) : undefined;
}
