import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { HookAnswerer } from '../../src/hosts/resident-server.ts';
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';

/** Starts the built resident server in a repository, and talks to it as Codex does, one request at a time. */
export function residentClient({ repo, env }: Fixture, more: Record<string, string> = {}) {
  const server = spawn(process.execPath, ['-e', 'require(process.argv[1])', join(PACKAGE_ROOT, 'dist/server.bundle')], {
    cwd: repo,
    env: { ...env, ...more },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const replies = createInterface({ input: server.stdout });
  const send = async (line: string) => {
    server.stdin.write(`${line}\n`);
    return JSON.parse((await once(replies, 'line'))[0]);
  };
  const request = (method: string, params = {}) => send(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
  const hooks: HookAnswerer = async (input, threadId) =>
    (await request('tools/call', { arguments: input, _meta: { threadId } })).result.content[0].text;
  const close = async () => {
    server.stdin.end();
    await once(server, 'close');
  };
  return { pid: server.pid, send, request, hooks, close };
}
