import { checksReach } from '../config/lh-toml.ts';
import type { Reach, Sandbox } from '../hosts/sandbox.ts';
import type { Run } from '../journal/state.ts';
import { waitingMessage } from '../project/calls.ts';
import type { Project } from '../project/project.ts';
import type { CallRecord } from './call-record.ts';
import type { Lease } from './control.ts';
import type { Limits } from './next-action.ts';
import type { Tally } from './progress.ts';
import type { Roles } from './roles.ts';

/** What all the managers of one call share. */
export interface CallContext {
  /** Seen from the folder that the agents work in. */
  project: Project;
  roles: Roles;
  lease: Lease;
  stopped: AbortSignal;
  limits: Limits;
  tally: Tally;
  record: CallRecord;
}

/** The run that this call is about. While a new task waits for its own, the latest is someone else's. */
export function ourRun(project: Project): Run | null {
  return waitingMessage(project)?.opensRun ? null : project.store.latest();
}

/** That of the project's own host, which confines the checks. */
export function sandboxOf({ project, roles: { host, reach } }: CallContext, only?: Reach): Sandbox {
  const checks = checksReach(project.root);
  const all = { ...reach, ...checks, network: reach.network || checks.network };
  return host.sandbox(project.root, project.cwd, only ?? all);
}
