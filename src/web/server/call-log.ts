import {
  type Call,
  latestCall,
  type Message,
  readCalls,
  type UnopenedTask,
  unopenedTasks,
  waitingMessage,
} from '../../journal/calls.ts';
import type { Project } from '../../project/project.ts';
import { attempt } from '../../system/errors.ts';

export interface Calls {
  /** Changes whenever a call starts, finds its run or ends, and when its message stops waiting. */
  stamp: string;
  latest: Call | null;
  waiting: Message | undefined;
  all: Call[];
  tasks: UnopenedTask[];
}

/** The calls of `run`. Only the latest can change, so a poll reads only that. */
export class CallLog {
  private held: Pick<Calls, 'stamp' | 'all' | 'tasks'> | undefined;

  constructor(private readonly project: Project) {}

  read(): Calls {
    const { project } = this;
    const latest = latestCall(project);
    // That needs the latest run's journal, which may be damaged.
    const waiting = attempt(() => waitingMessage(project));
    const stamp = `${latest?.n}:${latest?.run}:${latest?.endedAt}:${waiting !== undefined}`;
    if (this.held?.stamp !== stamp) this.held = { stamp, all: readCalls(project), tasks: unopenedTasks(project) };
    return { ...this.held, latest, waiting };
  }
}
