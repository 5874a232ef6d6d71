// The programs in which the kit can be installed.
import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { requireCodex } from './codex/version.ts';
import { HOST_FILES } from './files.ts';
import type { Host } from './host.ts';
import { type HostName, LAYOUT } from './layout.ts';
import { loadHost } from './load.ts';

/** The hosts that have hook entries of the kit's in the project's folder, Codex first. */
export function installedHosts(root: string): HostName[] {
  const hasEntries = (file: string) =>
    attempt(() => readText(join(root, file), 4 * 1024 * 1024))?.includes(`${LAYOUT.scripts}/loop.`);
  return (Object.keys(HOST_FILES) as HostName[]).filter((name) => hasEntries(HOST_FILES[name].hooks));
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
