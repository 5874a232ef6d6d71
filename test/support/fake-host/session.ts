// A host in the test's own process. It plays the scripts that the scripted model plays for the real Codex, and sends the
// kit the same events in the same order; `test/e2e/fake-host.test.ts` holds it to that. It has no sandbox, so whatever
// depends on one needs the real binary.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callTool } from '../../../src/loop/tools/socket.ts';
import { identify } from '../../../src/system/liveness.ts';
import { enterEnvironment } from '../environment.ts';
import { type Item, type ModelRequest, type Reply, type Script, say, stringsIn } from '../model.ts';
import { MODELS } from '../replies.ts';
import { Hooks } from './hooks.ts';
import { newId, Thread } from './thread.ts';
import { applyPatch, runShell } from './tools.ts';

export interface FakeOptions {
  /** A folder below the repository's root to start in. */
  cwd?: string;
  env?: Record<string, string>;
  /** Whether the kit's checks run in Codex's default sandbox. The agents' own commands never do. */
  confined?: boolean;
}

export interface TurnScript extends Omit<Script, 'roots'> {
  /** Null for a turn that the host begins by itself, as it does for a goal. */
  prompt?: string | null;
  planning?: boolean;
}

/** All of a session so far. */
export interface Transcript {
  requests: ModelRequest[];
  /** All that the root's model had seen by its last request. */
  manager: string;
  /** The same for each subagent, in the order of spawning. */
  children: string[];
  /** What the user was shown, a line each. */
  notices: string;
}

/** A reply: the thread's history is replaced with a summary. */
export const COMPACTION: Item = { type: 'compaction' };

const DEFAULT_WAIT_MS = 30_000;

export class FakeSession {
  private readonly requests: ModelRequest[] = [];
  private readonly cwd: string;
  private readonly env: Record<string, string>;
  private readonly folder: string;
  private readonly root: Thread;
  private readonly hooks: Hooks;
  /** Stands for the host among the machine's processes, so that the kit can see it die. */
  private readonly process = spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] });
  private readonly leave: () => void;
  private readonly subagents: { thread: Thread; work: Promise<void> }[] = [];
  private readonly ends = new EventEmitter();
  private readonly closed = new AbortController();
  private interrupted = new AbortController();
  private script: TurnScript = {};
  private scripts: Reply[][] = [];
  private steering: string[] = [];
  /** Whether a subagent has ended that no wait has told of. */
  private hasMail = false;
  private work: Promise<unknown> = Promise.resolve();

  constructor(project: { repo: string; home: string; env: Record<string, string> }, options: FakeOptions) {
    const { cwd = '.', env, confined } = options;
    this.cwd = resolve(project.repo, cwd);
    this.env = { ...project.env, ...env };
    this.folder = mkdtempSync(join(project.home, 'session-'));
    this.root = new Thread(this.folder);
    this.hooks = new Hooks(this.root, this.cwd, identify(this.process.pid as number), confined);
    this.leave = enterEnvironment(this.env);
  }

  get transcript(): Transcript {
    const lastOf = (thread: Thread) => this.requests.findLast((request) => request.thread === thread.id)?.text ?? '';
    return {
      requests: this.requests,
      manager: lastOf(this.root),
      children: this.subagents.map(({ thread }) => lastOf(thread)),
      notices: this.hooks.notices.join('\n'),
    };
  }

  /** One turn of the manager's. It ends when the manager does, or at `interrupt` or `kill`. */
  async turn(script: TurnScript): Promise<Transcript> {
    this.work = this.manage(script);
    await this.work;
    return this.transcript;
  }

  /** The user types while the turn goes on. The manager gets it with its next request. */
  steer(text: string): void {
    this.steering.push(text);
    this.ends.emit('end');
  }

  /** The user sets a goal, which the host pursues in turns with no prompt. */
  setGoal(objective: string, status = 'active'): void {
    this.root.record('event_msg', { type: 'thread_goal_updated', goal: { objective, status } });
  }

  /** Esc. As under Codex's app server, the subagents go on. */
  async interrupt(): Promise<void> {
    this.interrupted.abort();
    await this.work;
    await this.hooks.command(this.root, 'Interrupt');
    this.root.end('turn_aborted');
  }

  /** Resolves once every subagent so far has ended, and its last hook with it. */
  async subagentsEnded(): Promise<void> {
    await Promise.all(this.subagents.map(({ work }) => work));
  }

  /** The host dies, and no event tells of it. A hook that is at work runs to its end first. */
  async kill(): Promise<void> {
    if (this.closed.signal.aborted) return;
    this.closed.abort();
    try {
      await Promise.all([this.work, this.subagentsEnded()]);
    } finally {
      this.process.stdin.end();
      await once(this.process, 'exit');
      this.leave();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.root.turn && !this.closed.signal.aborted) await this.hooks.command(this.root, 'SessionEnd');
    await this.kill();
  }

  private async manage(script: TurnScript): Promise<void> {
    const { root, hooks } = this;
    const { prompt = 'Do the task.', planning } = script;
    [this.script, this.scripts] = [script, [...(script.children ?? [])]];
    this.interrupted = new AbortController();
    const isFirst = !root.turn;
    root.begin(this.cwd, planning ? 'plan' : undefined);
    if (isFirst) await hooks.command(root, 'SessionStart', { source: 'startup' });
    if (prompt !== null) this.steering.push(prompt);
    await this.run(root, script.root ?? [], AbortSignal.any([this.interrupted.signal, this.closed.signal]));
  }

  /** Asks the thread's model and does as it says, until it has ended its turn and no hook sends it back. */
  private async run(thread: Thread, replies: Reply[], halt: AbortSignal): Promise<void> {
    const { hooks, root } = this;
    for (let turn = 0; !halt.aborted; turn++) {
      for (const prompt of thread === root ? this.steering.splice(0) : []) {
        thread.hear(prompt);
        await hooks.command(root, 'UserPromptSubmit', { prompt });
      }
      const item = await this.ask(thread, replies[turn] ?? say('Done.'), turn, halt);
      if (!item) return;
      if (item.status) return thread.end('task_complete', { message: 'scripted failure', ...(item.error as object) });
      if (item === COMPACTION) await this.compact(thread);
      else if (item.type !== 'message') {
        thread.history.push({ type: 'function_call_output', output: await this.call(thread, item, halt) });
      } else {
        const fields = { last_assistant_message: stringsIn(item.content)[1], agent_transcript_path: thread.transcript };
        const { refusal } = await hooks.command(thread, thread === root ? 'Stop' : 'SubagentStop', fields);
        if (!refusal) return thread.end('task_complete');
        thread.hear(refusal);
      }
    }
  }

  /** Undefined if the request is given up. */
  private async ask(thread: Thread, reply: Reply, turn: number, halt: AbortSignal): Promise<Item | undefined> {
    const child = this.subagents.findIndex((one) => one.thread === thread);
    const request: ModelRequest = {
      ...{ host: 'fake', role: child < 0 ? 'root' : 'child', thread: thread.id, index: Math.max(child, 0), turn },
      body: { model: MODELS.v2, input: [...thread.history] },
      text: thread.text,
      at: performance.now(),
    };
    this.requests.push(request);
    const answer = async (next: Reply): Promise<Item> =>
      typeof next === 'function' ? answer(await next(request)) : next;
    const item = await unless(halt, answer(reply));
    if (item && !item.status) thread.responded(item, this.script.tokens?.(request) ?? 11);
    return item;
  }

  private async compact(thread: Thread): Promise<void> {
    thread.history = [];
    await this.hooks.resident(thread, 'PostCompact');
    if (thread === this.root) await this.hooks.command(thread, 'SessionStart', { source: 'compact' });
  }

  /** Gives the call's output. */
  private async call(thread: Thread, item: Item, halt: AbortSignal): Promise<string> {
    if (item.name === 'apply_patch') {
      return this.withResident(thread, 'apply_patch', String(item.input), (patch) => applyPatch(patch, this.cwd));
    }
    if (item.type !== 'function_call') throw new Error(`The fake host cannot play ${JSON.stringify(item)}`);
    const asked = JSON.parse(String(item.arguments));
    if (item.namespace === 'mcp__lh_codex_kit') return callTool(this.cwd, String(item.name), asked, halt);
    if (item.name === 'exec_command') {
      return this.withResident(thread, 'Bash', asked.cmd, (command) => runShell(command, this.cwd, this.env));
    }
    const fields = { tool_name: `${item.namespace ?? ''}${item.name}`, tool_input: asked };
    const { refusal, input = asked } = await this.hooks.command(thread, 'PreToolUse', fields);
    if (refusal || halt.aborted) return refusal ?? 'aborted';
    if (item.name === 'spawn_agent') return this.spawn(thread, input);
    if (item.name !== 'wait_agent') return 'Success.';
    const ended = this.hasMail || (await this.nextEnd(input.timeout_ms ?? DEFAULT_WAIT_MS, halt));
    if (halt.aborted) return 'aborted';
    this.hasMail = false;
    await this.hooks.command(thread, 'PostToolUse', fields);
    return ended ? 'Wait completed.' : 'Wait timed out.';
  }

  private async withResident(
    thread: Thread,
    tool: string,
    command: string,
    act: (command: string) => string | Promise<string>,
  ): Promise<string> {
    const fields = { tool_name: tool, tool_input: { command }, tool_use_id: newId() };
    const { refusal } = await this.hooks.resident(thread, 'PreToolUse', fields);
    if (refusal) return refusal;
    const output = await act(command);
    await this.hooks.resident(thread, 'PostToolUse', { ...fields, tool_response: output });
    return output;
  }

  private spawn(parent: Thread, { agent_type = 'default', fork_turns, task_name, model }: Item): string {
    if (model === 'no-such-model') return `Unknown model \`${model}\``;
    const thread = new Thread(this.folder, String(agent_type));
    if (fork_turns !== 'none') thread.history = [...parent.history];
    const replies = this.scripts.shift() ?? [];
    const live = async () => {
      thread.begin(this.cwd);
      await this.hooks.command(thread, 'SubagentStart');
      await this.run(thread, replies, this.closed.signal);
      this.hasMail = true;
      this.ends.emit('end');
    };
    const work = live();
    // A fault in a subagent's script ends the manager's turn, and is thrown when the session closes.
    work.catch(() => this.interrupted.abort());
    this.subagents.push({ thread, work });
    return JSON.stringify({ task_name });
  }

  /** Whether a subagent ended in time. */
  private async nextEnd(ms: number, halt: AbortSignal): Promise<boolean> {
    const over = new AbortController();
    const signal = AbortSignal.any([halt, over.signal]);
    const ended = once(this.ends, 'end', { signal }).then(() => true);
    try {
      return await Promise.race([ended, sleep(Math.max(ms, 0), false, { signal })]).catch(() => false);
    } finally {
      over.abort();
    }
  }
}

function unless<T>(halt: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return new Promise((done, fail) => {
    const giveUp = () => done(undefined);
    if (halt.aborted) giveUp();
    halt.addEventListener('abort', giveUp, { once: true });
    work.then(done, fail).finally(() => halt.removeEventListener('abort', giveUp));
  });
}
