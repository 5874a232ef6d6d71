// The resident hook server: Codex starts one for each thread, and calls it around every tool call.
import { serveHooks } from '../src/codex/resident-server.ts';

serveHooks(async () => {
  if (process.env.LH_DISABLE === '1') return async () => '';
  return (await import('../src/loop/tool-hooks.ts')).toolHooks(process.cwd());
});
