// Plays Claude Code's part towards the hooks, in the test's own process. Checks run in the sandbox that the kit builds
// from Claude Code's settings; the agents' own edits are the test's.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { confiningSettings } from '../../src/hosts/claude/confinement.ts';
import { CLAUDE } from '../../src/hosts/claude/host.ts';
import { CLAUDE_LAYOUT } from '../../src/hosts/layout.ts';
import { answerHook } from '../../src/loop/session/hook.ts';
import { toolHooks } from '../../src/loop/tool-calls/hooks.ts';
import { enterEnvironment } from './environment.ts';
import type { Files, Fixture } from './fixture.ts';

/** Writes the settings that `init --sandbox` does, which is all that the hooks ask for. */
export function withConsent(project: Fixture): Fixture {
  const settings = confiningSettings({ root: project.repo, commonDir: project.path('.git') }, []);
  project.write({ [CLAUDE_LAYOUT.local]: JSON.stringify(settings) });
  return project;
}

export class SimulatedClaude {
  /** All that the hooks have said, to a model or to the user. */
  said = '';
  private readonly id = randomUUID();
  private readonly turn = randomUUID();
  private readonly transcript: string;
  private server?: ReturnType<typeof toolHooks>;
  readonly [Symbol.dispose]: () => void;

  /** `env` is what the session's settings give its hooks. */
  constructor(
    private readonly project: Fixture,
    env: Record<string, string> = { LH_CONFINED: '1' },
  ) {
    this.transcript = join(project.home, `${this.id}.jsonl`);
    this[Symbol.dispose] = enterEnvironment({ ...project.env, ...env });
    this.record({ type: 'user', promptId: this.turn });
  }

  record(entry: object): void {
    mkdirSync(dirname(this.transcript), { recursive: true });
    appendFileSync(this.transcript, `${JSON.stringify(entry)}\n`);
  }

  private origin(hook_event_name: string) {
    return { hook_event_name, session_id: this.id, prompt_id: this.turn, transcript_path: this.transcript };
  }

  private hear(output: string) {
    const { systemMessage, reason, hookSpecificOutput: specific = {} } = JSON.parse(output || '{}');
    const refusal = reason ?? specific.permissionDecisionReason;
    const text = [systemMessage, refusal, specific.additionalContext].filter(Boolean).join('\n');
    this.said += `${text}\n`;
    return { text, refusal, isApproved: specific.permissionDecision === 'allow' };
  }

  async fire(event: string, fields: object = {}) {
    return this.hear(await answerHook(CLAUDE, this.project.repo, JSON.stringify({ ...this.origin(event), ...fields })));
  }

  /** What the resident server says before a command. */
  async beforeCommand(command: string, agent_id = '') {
    this.server ??= toolHooks(this.project.repo, CLAUDE);
    const call = { tool_name: 'Bash', tool_input: JSON.stringify({ command }), tool_use_id: randomUUID() };
    return this.hear(
      await this.server({ ...this.origin('PreToolUse'), ...call, agent_id, cwd: this.project.repo }, undefined),
    );
  }

  /** One round, whose executor writes these files or does this. Gives the spawn's refusal, if it is refused. */
  async round(contract: object, work: Files | ((agent: string) => unknown) = {}): Promise<string | undefined> {
    this.project.write({ '.lh-state/next.yaml': stringify(contract) });
    const spawn = { tool_name: 'Agent', tool_input: { subagent_type: 'lh_executor' } };
    const { refusal } = await this.fire('PreToolUse', spawn);
    if (refusal) return refusal;
    const executor = { agent_id: randomUUID(), agent_type: 'lh_executor' };
    await this.fire('SubagentStart', executor);
    await (typeof work === 'function' ? work(executor.agent_id) : this.project.write(work));
    await this.fire('SubagentStop', { ...executor, last_assistant_message: 'All tests pass.' });
    await this.fire('PostToolUse', spawn);
    return undefined;
  }

  async finish(): Promise<void> {
    this.project.write({ '.lh-state/next.yaml': 'stop: done\nwhy: Checks passed.\n' });
    await this.fire('Stop');
  }
}
