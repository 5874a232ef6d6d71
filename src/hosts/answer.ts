import { lines } from '../system/text.ts';

/** What the kit tells the host, which is the program that runs the agents. */
export interface Answer {
  /** For the model. It stays in the history. */
  context?: string;
  /** For the user. A host shows it only from the root's hooks. */
  notice?: string;
  /** Refuses a tool call, or sends an agent that wants to stop back to work, for this reason. */
  refuse?: string;
  /** Replaces a tool call's input. */
  input?: Record<string, unknown>;
  /** Spares the user a question about a tool call. */
  approve?: true;
}

export function combine(first: Answer, second: Answer): Answer {
  return {
    context: lines(first.context, second.context) || undefined,
    notice: lines(first.notice, second.notice) || undefined,
    refuse: first.refuse ?? second.refuse,
    input: first.input ?? second.input,
    approve: first.approve ?? second.approve,
  };
}
