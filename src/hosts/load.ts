import type { Host } from './host.ts';
import type { HostName } from './layout.ts';

/** A hook's time is mostly the loading of code, so it loads its own host alone. */
export const loadHost = async (name: HostName): Promise<Host> =>
  name === 'claude' ? (await import('./claude/host.ts')).CLAUDE : (await import('./codex/host.ts')).CODEX;
