// How a call of the executors' tools gets from a resident server to the process that answers it: `run`, or the server
// of the manager's thread. Each message and each answer is one line of JSON.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { TOOL_ANSWER } from '../../../templates/tools.ts';
import { findProject, type Project } from '../../project/project.ts';
import { attempt, messageOf } from '../../system/errors.ts';
import { insideFolder } from '../../system/files.ts';
import { hasPosixShell } from '../../system/platform.ts';

export interface ToolRequest {
  tool: string;
  input: Record<string, unknown>;
}

/** `hungUp` is aborted once nobody waits for the answer. */
export type Answerer = (message: string, hungUp: AbortSignal) => Promise<string>;

const SOCKET = 'tools.sock';

/** It lies where no agent can put another. Its whole path may be longer than a socket's can be. */
function atSocket<T>({ repo: { privateDir } }: Project, use: (path: string) => T): T {
  if (hasPosixShell(process.platform)) return insideFolder(realpathSync.native(privateDir), () => use(SOCKET));
  return use(`\\\\.\\pipe\\lh-${createHash('sha256').update(privateDir).digest('hex')}`);
}

/** Rejects if the other side hangs up first. */
function nextLine(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    createInterface({ input: socket }).once('line', resolve).on('error', reject);
    socket.on('error', reject).once('close', () => reject(new Error('the other side hung up')));
  });
}

/** Answers in place of whoever has so far. It keeps no process alive. */
export function listen(project: Project, answer: Answerer): Disposable {
  const server = createServer(async (socket) => {
    const hungUp = new AbortController();
    socket.once('close', () => hungUp.abort());
    const reply = await nextLine(socket)
      .then((message) => answer(message, hungUp.signal))
      .catch((error) => TOOL_ANSWER.failed(messageOf(error)));
    socket.end(`${JSON.stringify(reply)}\n`);
  });
  const remove = (path: string) => attempt(() => rmSync(path));
  mkdirSync(project.repo.privateDir, { recursive: true });
  atSocket(project, (path) => {
    remove(path);
    server.on('error', () => {}).listen(path);
  });
  server.unref();
  return { [Symbol.dispose]: () => void attempt(() => atSocket(project, () => server.close())) };
}

/** Undefined if nobody answers. */
export async function send(project: Project, message: string, signal?: AbortSignal): Promise<string | undefined> {
  try {
    const socket = atSocket(project, (path) => connect({ path, signal }));
    await once(socket, 'connect');
    socket.write(`${message}\n`);
    return JSON.parse(await nextLine(socket));
  } catch {
    return undefined;
  }
}

export async function callTool(cwd: string, tool: string, input: ToolRequest['input'], signal?: AbortSignal) {
  const request = JSON.stringify({ tool, input } satisfies ToolRequest);
  return (await send(await findProject(cwd), request, signal)) ?? TOOL_ANSWER.unavailable;
}
