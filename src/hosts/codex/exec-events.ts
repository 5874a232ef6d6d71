/** What `codex exec --json` has told of its one turn so far. */
export interface ExecOutput {
  session?: string;
  lastMessage?: string;
  /** Why the turn failed. The transcript tells more. */
  error?: string;
  /** Told only at the end. */
  tokens: number;
}

export interface TokenCounts {
  input_tokens?: number;
  cached_input_tokens?: number;
  output_tokens?: number;
}

/** Cached input is left out: every request of a thread repeats the whole history. */
export function tokensOf({ input_tokens = 0, cached_input_tokens = 0, output_tokens = 0 }: TokenCounts = {}): number {
  return input_tokens - cached_input_tokens + output_tokens;
}

interface ExecEvent {
  type?: string;
  thread_id?: string;
  item?: { type?: string; text?: string };
  error?: { message?: string };
  usage?: TokenCounts;
}

/** A launcher or a shim may print lines of its own among Codex's. */
export function parseLine<T extends object>(line: string): Partial<T> {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

export function readExecLine(output: ExecOutput, line: string): ExecOutput {
  const { type, thread_id, item, error, usage } = parseLine<ExecEvent>(line);
  switch (type) {
    case 'thread.started':
      return { ...output, session: thread_id };
    case 'item.completed':
      return item?.type === 'agent_message' ? { ...output, lastMessage: item.text } : output;
    case 'turn.completed':
      return { ...output, tokens: tokensOf(usage) };
    case 'turn.failed':
      return { ...output, error: error?.message ?? 'no reason was given' };
    default:
      return output;
  }
}
