import type { Answer } from '../../hosts/answer.ts';
import type { ToolCall } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { isAtWork, type Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';

/**
 * Claude Code asks about any command that it cannot analyse, such as a loop, even in its sandbox, and a run would wait
 * there for hours. A rule that allowed them all would hold outside runs too, and with the sandbox off.
 */
export function approval(project: Project, host: Host, run: Run, { agent, turn }: ToolCall): Answer {
  // Each of these began only after the session itself was seen to have a sandbox.
  const isOurs = agent ? isAtWork(run, agent) : run.status === 'open' && run.round?.turn.id === turn;
  return isOurs && host.confinesAllCommands?.(project) ? { approve: true } : {};
}
