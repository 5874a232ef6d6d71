// The programs in which the kit can be installed.
import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { child, upwards } from '../system/folders.ts';
import { requireCodex } from './codex/version.ts';
import type { Host } from './host.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from './layout.ts';
import { loadHost } from './load.ts';

export type { HostName };

export const HOOK_FILES: Record<HostName, string> = { codex: LAYOUT.config, claude: CLAUDE_LAYOUT.settings };

/** The hosts that have hook entries of the kit's in the project's folder, Codex first. */
export function installedHosts(root: string): HostName[] {
  const hasEntries = (file: string) =>
    attempt(() => readText(join(root, file), 4 * 1024 * 1024))?.includes(`${LAYOUT.scripts}/loop.`);
  return (Object.keys(HOOK_FILES) as HostName[]).filter((name) => hasEntries(HOOK_FILES[name]));
}

/**
 * The files that set the sandbox's permissions for a project in `dir`, from the repository's root. Codex's always count,
 * since its sandbox is the one that a project with no host gets.
 */
export function sandboxFiles(dir: string, hosts: HostName[]): string[] {
  const claudes = hosts.includes('claude') ? [CLAUDE_LAYOUT.settings, CLAUDE_LAYOUT.local] : [];
  return [...upwards(dir).map((folder) => child(folder, LAYOUT.config)), ...claudes.map((name) => child(dir, name))];
}

/** Codex, unless the project has Claude Code alone, or has both on a machine where Codex does not work. */
export async function usableHost(root: string): Promise<Host> {
  const installed = installedHosts(root);
  if (installed[0] === 'claude') return loadHost('claude');
  try {
    await requireCodex();
  } catch (error) {
    if (installed.includes('claude')) return loadHost('claude');
    throw error;
  }
  return loadHost('codex');
}
