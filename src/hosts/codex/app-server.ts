import { createInterface } from 'node:readline';
import { execa } from 'execa';
import manifest from '../../../package.json' with { type: 'json' };
import { awake } from '../../system/clock.ts';
import { InputError } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { codexProgram } from './binary.ts';

/** One call at a time: await each before the next. */
export type Request = <T>(method: string, params: unknown) => Promise<T>;

const PATIENCE_MS = 120_000;

/** Starts `codex app-server`, lends `work` a way to call it, and ends it. It opens no thread, so no hook or MCP server starts. */
export async function withAppServer<T>(cwd: string, work: (request: Request) => Promise<T>): Promise<T> {
  const began = awake.now();
  const options = { cwd, cancelSignal: awake.limit(PATIENCE_MS), reject: false, buffer: { stdout: false } } as const;
  const server = execa(codexProgram(), ['app-server'], options);
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  let lastId = 0;
  const request: Request = async (method, params) => {
    const id = ++lastId;
    send({ id, method, params });
    for (let line = await replies.next(); !line.done; line = await replies.next()) {
      // A version manager's wrapper may print a line of its own.
      const reply = line.value.startsWith('{') ? JSON.parse(line.value) : {};
      if (reply.id !== id || reply.method) continue;
      if (reply.error) throw new InputError(`Codex refused ${method}: ${clip(oneLine(reply.error.message), 400)}`);
      return reply.result;
    }
    const { stderr, shortMessage = '' } = await server;
    const said = stderr.split('\nStack backtrace')[0] || shortMessage;
    throw new InputError(`\`codex app-server\` ended early: ${clip(oneLine(said), 600)}`);
  };
  let isStarted = false;
  try {
    await request('initialize', { clientInfo: { name: manifest.name, version: manifest.version } });
    send({ method: 'initialized' });
    isStarted = true;
    return await work(request);
  } catch (error) {
    // Codex ends if its databases take 30 seconds to open, asleep or not. `work` has not begun by then.
    if (isStarted || !awake.sleptSince(began)) throw error;
  } finally {
    server.stdin.end();
    await server;
  }
  return withAppServer(cwd, work);
}
