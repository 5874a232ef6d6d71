// The resident hook server: Codex starts one for each thread, and calls it around every tool call.
import { serveHooks } from '../src/hosts/codex/resident-server.ts';
import { guardPath } from '../src/system/search-path.ts';

serveHooks(async () => {
  if (process.env.LH_DISABLE === '1') return async () => '';
  guardPath();
  return (await import('../src/loop/tool-calls/hooks.ts')).toolHooks(process.cwd(), process.exit);
});
