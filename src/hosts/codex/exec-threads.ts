import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { tailLines } from '../../system/line-tail.ts';
import { roleOf } from '../events.ts';
import type { AgentRole, ModelFailure } from '../model-failure.ts';
import { parseLine, tokensOf, type Usage } from './exec-events.ts';
import { codexHome } from './instructions.ts';
import { turnFailure } from './transcript.ts';

const DAY_MS = 86_400_000;

/** What a session's threads, the root and all its subagents, have done so far. */
export interface Threads {
  tokens: number;
  /** The model requests that ended a thread, in the order seen. */
  failures: (ModelFailure & { role: AgentRole })[];
  /** The threads that have begun and not ended. */
  working: string[];
}

interface Entry {
  type: string;
  payload: { session_id?: string; thread_id?: string; usage?: Usage; agent_role?: string };
}

/** Transcripts are filed by the day on which their thread began. A day's margin covers any time zone. */
function dayFolders(home: string, since: number): string[] {
  const days = Math.ceil((Date.now() - since) / DAY_MS) + 3;
  return Array.from({ length: days }, (_, index) => {
    const day = new Date(since + (index - 1) * DAY_MS).toISOString().slice(0, 10);
    return join(home, 'sessions', ...day.split('-'));
  });
}

/** Follows a session's transcripts, because `codex exec --json` tells nothing of subagents, nor of a turn under way. */
export function followThreads(session: string, home = codexHome()): () => Threads {
  const since = Date.now();
  const tails = new Map<string, { path: string; newLines: () => string[] }>();
  const roles = new Map<string, AgentRole>();
  const strangers = new Set<string>();
  const finished = new Set<string>();
  const threads: Omit<Threads, 'working'> = { tokens: 0, failures: [] };

  function take(thread: string, path: string, line: string): void {
    if (!/"(session_meta|token_usage_record|task_complete|turn_aborted)"/.test(line.slice(0, 200))) return;
    const { type, payload } = parseLine<Entry>(line);
    if (type === 'session_meta' && payload?.session_id !== session) strangers.add(thread);
    if (strangers.has(thread)) return;
    const role = roleOf(payload?.agent_role);
    if (role === 'executor' || role === 'reviewer') roles.set(thread, role);
    // A forked subagent's transcript begins with a copy of its parent's.
    if (type === 'token_usage_record' && payload?.thread_id === thread) threads.tokens += tokensOf(payload.usage);
    if (type !== 'event_msg') return;
    finished.add(thread);
    // What becomes of a subagent that the manager spawned for itself is the manager's business.
    const struck = thread === session ? 'manager' : roles.get(thread);
    const failure = struck && turnFailure(path);
    if (failure) threads.failures = [...threads.failures, { ...failure, role: struck }];
  }

  return (): Threads => {
    for (const folder of dayFolders(home, since)) {
      for (const name of ifPresent(() => readdirSync(folder)) ?? []) {
        const thread = /-([0-9a-f-]{36})\.jsonl$/.exec(name)?.[1];
        // Thread ids begin with their time, so a subagent's sorts after its root's.
        if (!thread || thread < session || tails.has(thread)) continue;
        const path = join(folder, name);
        tails.set(thread, { path, newLines: tailLines(path) });
      }
    }
    for (const [thread, { path, newLines }] of tails) {
      if (!strangers.has(thread)) for (const line of newLines()) take(thread, path, line);
    }
    return { ...threads, working: [...tails.keys()].filter((id) => !strangers.has(id) && !finished.has(id)) };
  };
}
