// Plays Codex's part towards the resident server: it writes the transcript and fires the hooks, as the real one does.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HookAnswerer } from '../../src/hosts/resident-server.ts';

export interface Result {
  output: string;
  exitCode?: number;
}

export type Runner = (command: string, cwd: string) => Result | Promise<Result>;

/**
 * How a command gets to the shell, and what the model gets of it: a direct call; a script that prints the output,
 * prints it as JSON, drops it or computes with it; or a printed output that Codex then cuts.
 */
export type Way = 'direct' | 'print' | 'json' | 'drop' | 'compute' | 'cut';

const USES = {
  print: 'text(r.output)',
  cut: 'text(r.output)',
  json: 'text(r)',
  drop: 'text("done")',
  compute: 'text(r.output.split("\\n").length)',
};

export const READ_ALL = { path: { type: 'special', value: { kind: 'root' } }, access: 'read' };

export interface Outcome extends Result {
  reused: boolean;
  /** All that the hooks added for the model. */
  context: string;
}

export class SimulatedThread {
  readonly id = randomUUID();
  readonly transcript: string | null;
  private serial = 0;

  /** With no `folder` for its transcript, the thread is ephemeral. */
  constructor(
    private readonly hooks: HookAnswerer,
    private readonly cwd: string,
    folder: string | null,
    private readonly run: Runner,
  ) {
    this.transcript = folder && join(folder, `${this.id}.jsonl`);
    this.permit([READ_ALL]);
  }

  record(type: string, payload: object, metadata?: object): void {
    if (this.transcript) appendFileSync(this.transcript, `${JSON.stringify({ type, payload, metadata })}\n`);
  }

  permit(entries: object[]): void {
    const permission_profile = { type: 'managed', file_system: { type: 'restricted', entries } };
    this.record('turn_context', { cwd: this.cwd, permission_profile });
  }

  async fire(hook_event_name: string, fields: object = {}) {
    const origin = { session_id: this.id, turn_id: 'turn', transcript_path: this.transcript, cwd: this.cwd };
    const answer = await this.hooks({ hook_event_name, ...origin, ...fields }, this.id);
    return answer ? JSON.parse(answer).hookSpecificOutput : {};
  }

  async shell(cmd: string, way: Way = 'print', workdir?: string): Promise<Outcome> {
    const call_id = `call_${++this.serial}`;
    const args = JSON.stringify({ cmd, workdir });
    const direct = way === 'direct';
    const request = direct
      ? { type: 'function_call', name: 'exec_command', arguments: args }
      : { type: 'custom_tool_call', name: 'exec', input: `const r = await tools.exec_command(${args}); ${USES[way]}` };
    this.record('response_item', { ...request, call_id });

    const cwd = join(this.cwd, workdir ?? '');
    const call = { tool_name: 'Bash', tool_use_id: direct ? call_id : `exec-${call_id}`, cwd };
    const before = await this.fire('PreToolUse', { ...call, tool_input: { command: cmd } });
    const command = before.updatedInput?.command ?? cmd;
    const { output, exitCode = 0 } = await this.run(command, cwd);
    const item = { type: 'CommandExecution', id: call.tool_use_id, aggregated_output: output, exit_code: exitCode };
    this.record('event_msg', { type: 'item_completed', item });
    const after = await this.fire('PostToolUse', { ...call, tool_input: { command }, tool_response: output });

    const text = way === 'json' ? JSON.stringify({ output }) : way === 'drop' || way === 'compute' ? 'done' : output;
    const shown = direct ? `Output:\n${output}` : [{ text: 'Script completed\n' }, { text }];
    const budget = { fallback_token_limit_override: way === 'cut' ? Math.floor(output.length / 8) : 12_000 };
    this.record('response_item', { type: `${request.type}_output`, call_id, output: shown }, budget);
    const context = [before.additionalContext, after.additionalContext].filter(Boolean).join('\n');
    return { output, exitCode, context, reused: command !== cmd };
  }

  /** `apply` makes the change, or is left out for a patch that fails. Returns what the hooks added. */
  async patch(header: string, apply?: () => void): Promise<string> {
    const call_id = `call_${++this.serial}`;
    const call = { tool_name: 'apply_patch', tool_use_id: call_id, tool_input: { command: `*** ${header}\n` } };
    const answers = [await this.fire('PreToolUse', call)];
    apply?.();
    if (apply) answers.push(await this.fire('PostToolUse', { ...call, tool_response: 'Success.' }));
    this.record('response_item', { type: 'custom_tool_call_output', call_id, output: '' });
    return answers.flatMap(({ additionalContext }) => additionalContext ?? []).join('\n');
  }

  /** Either sign of a compaction must be enough. */
  async compact(sign: 'hook' | 'transcript'): Promise<void> {
    if (sign === 'hook') await this.fire('PostCompact');
    else this.record('compacted', { message: 'A summary.' });
  }
}
