import { relative, sep } from 'node:path';
import { NO_ROUND, NOT_YOUR_FOLDER, OUT_OF_TIME } from '../../../templates/executor.ts';
import { REFUSAL } from '../../../templates/manager.ts';
import type { ToolCall } from '../../hosts/events.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { isUnfinished, type Run, runningRound } from '../../journal/state.ts';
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
