// Which of a project's instructions Codex shows to the model.
import { statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { LAYOUT } from '../layout.ts';
import { codexHome, configIn } from './config-files.ts';
import type { CodexConfig } from './trust.ts';

const OVERRIDE = 'AGENTS.override.md';
const DEFAULT_LIMIT = 32 * 1024;

/** Every folder from `top` down to `dir`. */
export function foldersDown(top: string, dir: string): string[] {
  const names = relative(top, dir).split(sep).filter(Boolean);
  return [top, ...names.map((_, depth) => join(top, ...names.slice(0, depth + 1)))];
}

/** The top-level keys of the user's and the project's config files, for a hook, which cannot wait to ask Codex. */
export function settingsOnDisk(top: string, cwd: string): CodexConfig {
  const files = [join(codexHome(), 'config.toml'), ...foldersDown(top, cwd).map((dir) => join(dir, LAYOUT.config))];
  return Object.assign({}, ...files.map(configIn));
}

/** The one file that Codex reads in a folder. An override wins even when it is empty. */
export function instructionsIn(dir: string, settings: CodexConfig): { name: string; bytes: number } | undefined {
  for (const name of [OVERRIDE, LAYOUT.instructions, ...(settings.project_doc_fallback_filenames ?? [])]) {
    const stats = ifPresent(() => statSync(join(dir, name)));
    if (stats?.isFile()) return { name, bytes: stats.size };
  }
  return undefined;
}

/** Why the model would not see the first `bytes` of the AGENTS.md in `dir`. The folders above it share one limit. */
export function whyHidden(top: string, dir: string, bytes: number, settings: CodexConfig): string | undefined {
  if (instructionsIn(dir, settings)?.name === OVERRIDE) return `${OVERRIDE} hides ${LAYOUT.instructions}`;
  const above = foldersDown(top, dir).slice(0, -1);
  const needed = above.reduce((sum, folder) => sum + (instructionsIn(folder, settings)?.bytes ?? 0), bytes);
  const limit = settings.project_doc_max_bytes ?? DEFAULT_LIMIT;
  return needed > limit
    ? `Codex reads ${limit} bytes of instructions (project_doc_max_bytes), and the protocol ends at byte ${needed}`
    : undefined;
}
