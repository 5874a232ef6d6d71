// One agent of the fake host: what its model has seen, and the few lines of a Codex transcript that the kit reads.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Item, stringsIn } from '../model.ts';

let latest = 0;

/** As in Codex, an id begins with its time, and a later one sorts after an earlier one. */
export function newId(): string {
  latest = Math.max(latest + 1, Date.now());
  const time = latest.toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}${randomUUID().slice(13)}`;
}

export class Thread {
  readonly id = newId();
  readonly transcript: string;
  history: Item[] = [];
  /** The id of its latest turn. */
  turn = '';
  private tokens = 0;

  /** A root has no `role`. */
  constructor(
    folder: string,
    readonly role?: string,
  ) {
    this.transcript = join(folder, `${this.id}.jsonl`);
    this.record('session_meta', { id: this.id });
  }

  get text(): string {
    return stringsIn(this.history).join('\n');
  }

  hear(text: string | undefined): void {
    if (text) this.history.push({ type: 'message', content: text });
  }

  record(type: string, payload: object): void {
    appendFileSync(this.transcript, `${JSON.stringify({ timestamp: new Date().toISOString(), type, payload })}\n`);
  }

  begin(cwd: string, mode = 'default'): void {
    [this.turn, this.tokens] = [newId(), 0];
    this.record('event_msg', { type: 'task_started', turn_id: this.turn });
    this.record('turn_context', { cwd, collaboration_mode: { mode } });
  }

  responded(item: Item, tokens: number): void {
    this.history.push(item);
    this.tokens += tokens;
    this.record('response_item', { type: item.type });
    this.record('token_usage_record', { turn_id: this.turn, turn_token_usage: { input_tokens: this.tokens } });
  }

  end(type: 'task_complete' | 'turn_aborted', error?: object): void {
    this.record('event_msg', { type, turn_id: this.turn, error });
  }
}
