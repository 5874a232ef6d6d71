import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { InputError } from '../system/errors.ts';

export type Request = <T>(method: string, params: unknown) => Promise<T>;

/** Starts `codex app-server`, lends `work` a way to call it, and ends it. */
export async function withAppServer<T>(cwd: string, work: (request: Request) => Promise<T>): Promise<T> {
  const server = execa('codex', ['app-server'], { cwd, timeout: 60_000, reject: false, buffer: { stdout: false } });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  let lastId = 0;
  const request: Request = async (method, params) => {
    const id = ++lastId;
    send({ id, method, params });
    for (let line = await replies.next(); !line.done; line = await replies.next()) {
      const reply = JSON.parse(line.value);
      if (reply.id !== id || reply.method) continue;
      if (reply.error) throw new InputError(`Codex refused ${method}: ${reply.error.message}`);
      return reply.result;
    }
    const { stderr, shortMessage } = await server;
    throw new InputError(`\`codex app-server\` ended early: ${stderr || shortMessage}`);
  };
  try {
    await request('initialize', { clientInfo: { name: 'lh-codex-kit', version: '1' } });
    send({ method: 'initialized' });
    return await work(request);
  } finally {
    server.stdin.end();
    await server;
  }
}
