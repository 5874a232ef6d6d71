// The calls of `run`, as a journal records them. A task opens its journal as it arrives, so they can come before the run.

import type { AgentRole, ModelFailure } from '../hosts/model-failure.ts';
import type { Plan } from '../plan/plan.ts';
import type { ProcessId } from '../system/liveness.ts';
import type { RunEvent } from './events.ts';

/** How closely the record tells when a runner was killed. */
export const HEARTBEAT_MS = 60_000;

/** Why a call ends. `settled`: the run itself is complete, paused or abandoned, and says why. */
export interface Ending {
  cause:
    | 'settled'
    | 'stopped'
    | 'budget'
    | 'failed'
    | 'timeout'
    | 'idle'
    // Only in the calls of earlier releases: Codex ran no hooks.
    | 'unchecked'
    | 'taken-over'
    | 'crashed'
    | 'killed';
  why: string;
}

export interface Activity {
  /** `preparing`: a new worktree. `checking`: a hook runs commands. `waiting`: for a usage limit to end, or before a retry. */
  what: 'preparing' | 'planning' | 'executing' | 'checking' | 'reviewing' | 'waiting';
  since: string;
  /** For `waiting`. */
  until?: string;
}

/** A task or a follow-up, as the user gave it to a call. */
export interface Message {
  text: string;
  /** Whether it is for a run of its own, or for the latest. */
  opensRun: boolean;
  /** It ends with others' text, which the user only passed on. */
  quoted?: true;
  /** The commands of `--done`, for the run that it is to open. */
  done?: string[];
  /** Likewise, the items of `--plan`. */
  plan?: Plan;
}

/** The shape of a call in `status --json`, which is public: add to it, and take nothing away. */
export interface Call {
  /** From 1, in each worktree. */
  n: number;
  /** The run that it worked on; null while its task has opened none. */
  run: string | null;
  /** The user's words that it was to pass on, with any that earlier calls could not. Null if it only went on. */
  task: string | null;
  startedAt: string;
  /** Null while it is at work, as is `ending`. For a runner that was killed, its last sign of life. */
  endedAt: string | null;
  ending: Ending | null;
  /** Null once it has ended. */
  doing: Activity | null;
  /** What a manager asked, or was blocked by, before a run had opened. After that it is the run's `pause`. */
  question: string | null;
  /** The latest failed model request, unless a manager has since got through without one. */
  failure: (ModelFailure & { role: AgentRole }) | null;
  /** All its agents' tokens, and its whole time, waits included. */
  usage: { tokens: number; seconds: number };
}

export interface RecordedCall extends Omit<Call, 'task' | 'usage'> {
  runner: ProcessId;
  message: Message | null;
  /** Whether its message began with an earlier call. */
  takesUp: boolean;
  /** Whether no run has had its message, and the user has neither withdrawn it nor said anything newer. */
  waits: boolean;
  tokens: number;
  /** The time of its latest event. */
  seenAt: string;
}

export type CallStart = Pick<RecordedCall, 'n' | 'runner' | 'run' | 'message' | 'takesUp'>;
export type CallChanges = Partial<Pick<RecordedCall, 'run' | 'question' | 'failure' | 'tokens' | 'doing'>>;

/** All but the first are about the journal's latest call. None changes the run's state. */
export type CallEvent =
  | ({ type: 'called' } & CallStart)
  | { type: 'call-changed'; changes: CallChanges }
  | { type: 'call-ended'; ending: Ending }
  | { type: 'withdrawn' };

/** Whatever a journal's line can hold. */
export type JournalEvent = (RunEvent | CallEvent) & { at: string };

export const isCallEvent = (event: JournalEvent): event is CallEvent & { at: string } =>
  ['called', 'call-changed', 'call-ended', 'withdrawn'].includes(event.type);

/** A journal's calls after one more event. */
export function foldCalls(calls: RecordedCall[], event: JournalEvent): RecordedCall[] {
  const latest = (changes: Partial<RecordedCall>) =>
    calls.map((call, index) => (index === calls.length - 1 ? { ...call, ...changes } : call));
  const { at } = event;
  switch (event.type) {
    case 'called': {
      const { n, runner, run, message, takesUp } = event;
      const call: RecordedCall = {
        ...{ n, runner, run, message, takesUp, waits: message !== null, doing: { what: 'planning', since: at } },
        ...{ startedAt: at, seenAt: at, endedAt: null, ending: null, question: null, failure: null, tokens: 0 },
      };
      return [...calls, call];
    }
    case 'call-changed':
      return latest({ ...event.changes, seenAt: at });
    case 'call-ended':
      return latest({ ending: event.ending, doing: null, endedAt: at, seenAt: at });
    case 'opened':
    case 'said':
    case 'withdrawn':
      return latest({ waits: false });
    default:
      return calls;
  }
}
