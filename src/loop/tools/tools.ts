// The executors' tools. They run one at a time, and only while their round's executor is at work.
import { TOOL_ANSWER } from '../../../templates/tools.ts';
import { type Round, type Run, runningRound } from '../../journal/state.ts';
import { attempt } from '../../system/errors.ts';
import type { Session } from '../session/session.ts';
import { check } from './check.ts';
import { install } from './install.ts';
import type { ToolRequest } from './socket.ts';

type Tool = (session: Session, run: Run, round: Round, input: ToolRequest['input']) => Promise<string>;

const TOOLS = new Map<string, Tool>(Object.entries({ check, install }));
const LOOK_MS = 200;

async function runNow(session: Session, { tool, input }: ToolRequest, hungUp: AbortSignal): Promise<string> {
  const { store } = session.project;
  const run = store.latest();
  const round = runningRound(run);
  const use = TOOLS.get(tool);
  if (!use) return TOOL_ANSWER.unknown;
  if (!run || !round || round.auditor) return TOOL_ANSWER.noRound;
  const over = new AbortController();
  const looking = setInterval(() => {
    const now = runningRound(attempt(() => store.latest()) ?? null);
    if (now?.agent !== round.agent || now.auditor || Date.now() > now.deadline) over.abort();
  }, LOOK_MS);
  const halted = AbortSignal.any([over.signal, hungUp, ...(session.halted ? [session.halted] : [])]);
  try {
    return await use({ ...session, halted }, run, round, input);
  } catch (error) {
    if (halted.aborted) return TOOL_ANSWER.noRound;
    throw error;
  } finally {
    clearInterval(looking);
  }
}

let queue: Promise<unknown> = Promise.resolve();

export function runTool(session: Session, request: ToolRequest, hungUp: AbortSignal): Promise<string> {
  const answer = queue.then(() => runNow(session, request, hungUp));
  queue = answer.catch(() => {});
  return answer;
}
