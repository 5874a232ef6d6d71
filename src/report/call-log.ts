// The one place where reports and views read the calls of `run`, which are stored apart from the journals.
import {
  type Call,
  type CallStore,
  latestCall,
  type Message,
  readCalls,
  type UnopenedTask,
  unopenedTasks,
  waitingMessage,
} from '../journal/calls.ts';
import { attempt } from '../system/errors.ts';

/** A worktree's calls. */
export interface Calls {
  /** Changes whenever a call starts, finds its run or ends, and when its message stops waiting. */
  stamp: string;
  /** Oldest first. */
  all: Call[];
  latest: Call | null;
  /** The latest call's message, if no run has had it yet. */
  waiting: Message | undefined;
  /** The tasks that opened no run, oldest first. */
  tasks: UnopenedTask[];
}

/** Only the latest call can change, so a reader that has an `earlier` answer pays for that one alone. */
export function readCallLog(project: CallStore, earlier?: Calls): Calls {
  const latest = latestCall(project);
  // That needs the latest run's journal. If it is damaged, whoever shows that run says so.
  const waiting = attempt(() => waitingMessage(project));
  const stamp = `${latest?.n}:${latest?.run}:${latest?.endedAt}:${waiting !== undefined}`;
  const held = earlier?.stamp === stamp ? earlier : { all: readCalls(project), tasks: unopenedTasks(project) };
  return { ...held, stamp, latest, waiting };
}
