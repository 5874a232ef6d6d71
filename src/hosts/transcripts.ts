// What no hook tells, and only a thread's transcript does.
import * as claude from './claude/transcript.ts';
import * as codex from './codex/transcript.ts';
import type { ModelFailure } from './model-failure.ts';

/** Each is about the last turn of the thread that has this transcript. */
export interface Transcripts {
  turnHasEnded(transcript: string): boolean;
  /** Whether this turn has ended, or a later one has begun. */
  turnIsOver(transcript: string, turn: string): boolean;
  /** Whether the model has already made a call. */
  turnIsUnderway(transcript: string): boolean;
  turnFailure(transcript: string): ModelFailure | undefined;
  turnUsage(transcript: string): { turn: string; tokens: number; seconds: number; model?: string } | undefined;
  /** Whether the user stopped it, on a host that has no hook for that. */
  wasInterrupted?(transcript: string): boolean;
  /** The root thread's transcript, given any thread's. */
  rootTranscript?(transcript: string): string;
}

/** `agent` is a turn's or an event's host. An agent that `run` starts has no transcript on record. */
export const transcriptsOf = (agent: string | undefined): Transcripts => (agent === 'claude' ? claude : codex);
