// What is decided before a tool call.
import { relative, sep } from 'node:path';
import { NO_ROUND, NOT_YOUR_FOLDER, OUT_OF_TIME } from '../../../templates/executor.ts';
import { REFUSAL } from '../../../templates/manager.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { ToolCall } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { isAtWork, isUnfinished, type Run, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { resolvesWithin } from '../../system/paths.ts';

/** Why a tool call may not go ahead, if it may not. These save wasted work; no verdict rests on them. */
export function objectionTo(call: ToolCall, run: Run, repoRoot: string, now: number): string | undefined {
  const paths = call.paths.filter((path) => resolvesWithin(repoRoot, path)).map((path) => relative(repoRoot, path));
  const inState = (path: string) => path.split(sep).includes(LAYOUT.state);
  if (call.agent === null) {
    const managing = isUnfinished(run) && run.round !== null && run.roundTurns.includes(call.turn);
    const own = managing ? paths.find((path) => !inState(path)) : undefined;
    return own && REFUSAL.ownEdit(own);
  }
  if (run.spent.includes(call.agent)) return NO_ROUND;
  const round = runningRound(run);
  if (round?.agent !== call.agent) return undefined;
  if (now > round.deadline) return OUT_OF_TIME;
  return paths.some(inState) ? NOT_YOUR_FOLDER : undefined;
}

/**
 * Claude Code asks about any command that it cannot analyse, such as a loop, even in its sandbox, and a run would wait
 * there for hours. A rule that allowed them all would hold outside runs too, and with the sandbox off.
 */
export function approval(project: Project, host: Host, run: Run, { agent, turn }: ToolCall): Answer {
  // Each of these began only after the session itself was seen to have a sandbox.
  const isOurs = agent ? isAtWork(run, agent) : run.status === 'open' && run.round?.turn.id === turn;
  return isOurs && host.confinesAllCommands?.(project) ? { approve: true } : {};
}
