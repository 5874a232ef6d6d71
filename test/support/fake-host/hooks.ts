// The kit's two hook programs, called in this process with what Codex would send them.
import { CODEX } from '../../../src/hosts/codex/host.ts';
import type { Host } from '../../../src/hosts/host.ts';
import type { HookAnswerer } from '../../../src/hosts/resident-server.ts';
import type { Sandbox } from '../../../src/hosts/sandbox.ts';
import { answerHook } from '../../../src/loop/session/hook.ts';
import { toolHooks } from '../../../src/loop/tool-calls/hooks.ts';
import { configureCommands } from '../../../src/system/environment.ts';
import type { ProcessId } from '../../../src/system/liveness.ts';
import { MODELS } from '../replies.ts';
import type { Thread } from './thread.ts';

export function noSandbox(): Sandbox {
  configureCommands({});
  return (argv) => [...argv];
}

/** Codex's events and transcripts, with no least wait, and no sandbox unless it is `confined`. */
function fakeHost(process: ProcessId, confined: boolean): Host {
  return {
    ...CODEX,
    session: (place, origin) => ({
      ...CODEX.session(place, { ...origin, transcript: null }),
      objective: CODEX.session(place, origin).objective,
      process,
      ...(!confined && { sandbox: noSandbox }),
    }),
    waitFor: ({ input }, ms) => ({ ...input, timeout_ms: ms }),
    hasServerPerThread: false,
    conversation: undefined,
    exposure: () => undefined,
    setAsidePlanted: undefined,
  };
}

export interface Outcome {
  /** Why the call was refused, or the agent sent back. */
  refusal?: string;
  input?: Record<string, unknown>;
}

export class Hooks {
  /** What the user was shown. */
  readonly notices: string[] = [];
  private readonly host: Host;
  private readonly servers = new Map<Thread, HookAnswerer>();

  constructor(
    private readonly root: Thread,
    private readonly cwd: string,
    process: ProcessId,
    confined = false,
  ) {
    this.host = fakeHost(process, confined);
  }

  async command(thread: Thread, event: string, fields: object = {}): Promise<Outcome> {
    const input = JSON.stringify({ ...this.origin(thread, event), ...fields });
    return this.take(thread, await answerHook(this.host, this.cwd, input));
  }

  async resident(thread: Thread, event: string, fields: object = {}): Promise<Outcome> {
    const server = this.servers.get(thread) ?? toolHooks(this.cwd, this.host);
    this.servers.set(thread, server);
    return this.take(thread, await server({ ...this.origin(thread, event), ...fields }, thread.id));
  }

  private origin(thread: Thread, event: string) {
    return {
      hook_event_name: event,
      session_id: this.root.id,
      turn_id: thread.turn,
      transcript_path: thread.transcript,
      cwd: this.cwd,
      model: MODELS.v2,
      ...(thread !== this.root && { agent_id: thread.id, agent_type: thread.role }),
    };
  }

  private take(thread: Thread, output: string): Outcome {
    const { systemMessage, reason, hookSpecificOutput: specific = {} } = JSON.parse(output || '{}');
    if (systemMessage && thread === this.root) this.notices.push(systemMessage);
    thread.hear(specific.additionalContext);
    return { refusal: reason ?? specific.permissionDecisionReason, input: specific.updatedInput };
  }
}
