// The resident server: a host calls it around every tool call, and an executor for its tools. Codex starts one for each thread.

import { takeIdentity } from '../src/hosts/agents/identity.ts';
import { takeHost } from '../src/hosts/events.ts';
import { loadHost } from '../src/hosts/load.ts';
import { serve } from '../src/hosts/resident-server.ts';
import { guardPath } from '../src/system/search-path.ts';

serve(
  async () => {
    if (process.env.LH_DISABLE === '1') return async () => '';
    guardPath();
    const host = await loadHost(takeHost());
    return (await import('../src/loop/tool-calls/hooks.ts')).toolHooks(
      process.cwd(),
      host,
      process.exit,
      takeIdentity(),
    );
  },
  async (...call) => (await import('../src/loop/tools/socket.ts')).callTool(process.cwd(), ...call),
);
