// The resident hook server: a host calls it around every tool call. Codex starts one for each thread.

import { takeIdentity } from '../src/hosts/agents/identity.ts';
import { takeHost } from '../src/hosts/events.ts';
import { loadHost } from '../src/hosts/load.ts';
import { serveHooks } from '../src/hosts/resident-server.ts';
import { guardPath } from '../src/system/search-path.ts';

serveHooks(async () => {
  if (process.env.LH_DISABLE === '1') return async () => '';
  guardPath();
  const host = await loadHost(takeHost());
  return (await import('../src/loop/tool-calls/hooks.ts')).toolHooks(process.cwd(), host, process.exit, takeIdentity());
});
