// The programs in which the kit can be installed.
import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { claudeSandbox } from './claude/sandbox.ts';
import { workspaceSandbox } from './codex/sandbox.ts';
import { requireCodex } from './codex/version.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from './layout.ts';
import type { Reach, Sandbox } from './sandbox.ts';

export type { HostName };

const HOOK_FILES: Record<HostName, string> = { codex: LAYOUT.config, claude: CLAUDE_LAYOUT.settings };

/** The hosts that have hook entries of the kit's in the project's folder, Codex first. */
export function installedHosts(root: string): HostName[] {
  const hasEntries = (file: string) =>
    attempt(() => readText(join(root, file), 4 * 1024 * 1024))?.includes(`${LAYOUT.scripts}/loop.`);
  return (Object.keys(HOOK_FILES) as HostName[]).filter((name) => hasEntries(HOOK_FILES[name]));
}

export interface Host {
  name: HostName;
  /** Confines a command outside any session, with the restrictions that the user has set for this host. */
  sandbox(cwd: string, reach: Reach): Sandbox;
}

/** Codex, unless the project has Claude Code alone, or has both on a machine where Codex does not work. */
export async function usableHost(root: string): Promise<Host> {
  const installed = installedHosts(root);
  const claude: Host = { name: 'claude', sandbox: (cwd, reach) => claudeSandbox(root, cwd, reach) };
  if (installed[0] === 'claude') return claude;
  try {
    await requireCodex();
  } catch (error) {
    if (installed.includes('claude')) return claude;
    throw error;
  }
  return { name: 'codex', sandbox: (cwd, { network, writable }) => workspaceSandbox(cwd, network, writable) };
}
