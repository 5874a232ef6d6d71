// In a plain session the server of the manager's thread answers for the tools. Codex gives a server hardly any
// variables, so the hook that seals a contract hands it those that the audit will have. They never touch the disk.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOL_ANSWER } from '../../../templates/tools.ts';
import type { Origin } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { CONTRACT_FILE } from '../../hosts/layout.ts';
import { runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { attempt } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { sessionOf } from '../session/session.ts';
import { type Answerer, listen, send } from './socket.ts';

/** With an open network an agent can reach the socket too. It cannot write this file. */
const digestFile = ({ repo }: Project): string => join(repo.privateDir, 'tools.digest');
const digestOf = (message: string): string => createHash('sha256').update(message).digest('hex');

export async function handOverEnvironment(project: Project, session: string): Promise<void> {
  const message = JSON.stringify({ session, env: process.env, salt: randomUUID() });
  writeAtomic(digestFile(project), digestOf(message));
  await send(project, message, AbortSignal.timeout(5000));
}

/** Hears each event of a resident server, and begins to answer when its manager has written a contract. */
export function toolsOfSession(project: Project, host: Host): (event: Origin) => void {
  let served: string | undefined;
  let listening: Disposable | undefined;

  const answer: Answerer = async (message, hungUp) => {
    const { session, env, ...request } = JSON.parse(message);
    if (env) {
      if (readFileSync(digestFile(project), 'utf8') !== digestOf(message)) return TOOL_ANSWER.unavailable;
      Object.assign(process.env, env);
      served = session;
      return '';
    }
    const round = runningRound(project.store.latest());
    if (!round) return TOOL_ANSWER.noRound;
    const { turn, agent, transcript } = round;
    if (turn.session !== served || turn.agent !== host.name) return TOOL_ANSWER.unavailable;
    const origin = { hook: 'tool', session: turn.session, turn: turn.id, agent, transcript };
    return (await import('./tools.ts')).runTool(sessionOf(project, host, origin), request, hungUp);
  };

  return ({ agent }) => {
    if (agent !== null || !existsSync(join(project.cwd, CONTRACT_FILE))) return;
    attempt(() => {
      if (runningRound(project.store.latest())) return;
      listening?.[Symbol.dispose]();
      listening = listen(project, answer);
    });
  };
}
