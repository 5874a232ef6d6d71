import { dirname, join, relative, resolve, win32 } from 'node:path';
import { InputError } from '../../system/errors.ts';
import { realFolder } from '../../system/search-path.ts';
import { oneLine } from '../../system/text.ts';
import type { Request } from './app-server.ts';

export interface ListedHook {
  key: string;
  currentHash: string;
  enabled: boolean;
  trustStatus: 'managed' | 'untrusted' | 'trusted' | 'modified';
}

/** What Codex keeps of each hook in the user's config, by the hook's key. */
export type HookStates = Record<string, object>;

/** The keys of Codex's config that bear on the kit. */
export interface CodexConfig {
  model?: string | null;
  features?: Record<string, unknown> | null;
  agents?: { enabled?: boolean | null; max_depth?: number | null } | null;
  projects?: Record<string, { trust_level?: string | null }> | null;
  hooks?: { state?: HookStates } | null;
  mcp_servers?: Record<string, { enabled?: boolean }> | null;
  sandbox_mode?: string | null;
  project_doc_max_bytes?: number | null;
  project_doc_fallback_filenames?: string[] | null;
}

interface LayerName {
  type: string;
  file?: string;
  dotCodexFolder?: string;
}

/** What Codex would load for a session in one folder. */
export interface CodexView {
  config: CodexConfig;
  /** The user's own config.toml, which is where trust is written. */
  user: CodexConfig;
  hooks: ListedHook[];
  warnings: string[];
  /** An administrator allows no hooks but their own. */
  managedOnly: boolean;
  /** The file or layer that sets a dotted key. */
  originOf(key: string): string;
}

export async function readView(request: Request, cwd: string): Promise<CodexView> {
  type Listing = { hooks: ListedHook[]; warnings: string[]; errors: { message: string }[] };
  const [listing] = (await request<{ data: Listing[] }>('hooks/list', { cwds: [cwd] })).data;
  const error = listing?.errors[0];
  if (error) throw new InputError(`Codex cannot load its config: ${oneLine(error.message)}. Fix that first.`);
  const { config, origins, layers } = await request<{
    config: CodexConfig;
    origins: Record<string, { name: LayerName }>;
    layers: { name: LayerName; config: CodexConfig }[];
  }>('config/read', { cwd, includeLayers: true });
  const { requirements } = await request<{ requirements: { allowManagedHooksOnly?: boolean } | null }>(
    'configRequirements/read',
    {},
  );
  return {
    config,
    user: layers.findLast(({ name }) => name.type === 'user')?.config ?? {},
    hooks: listing?.hooks ?? [],
    warnings: listing?.warnings ?? [],
    managedOnly: requirements?.allowManagedHooksOnly === true,
    originOf(key) {
      const { type = 'user', file, dotCodexFolder } = origins[key]?.name ?? {};
      return file ?? (dotCodexFolder ? resolve(dotCodexFolder, 'config.toml') : `Codex's ${type} settings`);
    },
  };
}

export function samePath(first: string, second: string, platform = process.platform): boolean {
  const normal = (path: string) =>
    platform === 'win32' ? win32.resolve(path.replace(/^\\\\\?\\/, '')).toLowerCase() : resolve(path);
  return normal(first) === normal(second);
}

/** The first of `folders` on which the user has decided. Codex looks at a project's own folder, then its repository. */
export function projectTrust(
  { projects }: CodexConfig,
  folders: string[],
): { folder: string; trusted: boolean } | undefined {
  const decided = Object.entries(projects ?? {}).filter(([, entry]) => entry.trust_level);
  const [found] = folders.flatMap((folder) => decided.filter(([path]) => samePath(path, folder)));
  return found && { folder: found[0], trusted: found[1].trust_level === 'trusted' };
}

/** Codex names a hook by its file and its place there: `FILE:event_name:GROUP:HANDLER`. This is the second part. */
export function placeOf(event: string, group: number, handler: number): string {
  return `${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${group}:${handler}`;
}

/** The place that a hook's key names, if the hook is from `file`, by whatever link Codex came to its project. */
export function placeIn(file: string, key: string): string | undefined {
  const [, path, place] = /^(.*):(\w+:\d+:\d+)$/s.exec(key) ?? [];
  const real = (config: string) => {
    const project = dirname(dirname(config));
    return join(realFolder(project) ?? project, relative(project, config));
  };
  return path && samePath(real(path), real(file)) ? place : undefined;
}

/** A key of the user's config and its new value; null removes it. */
export type Edit = [path: string[], value: unknown];

/** Has Codex itself write the user's config, in one step. */
export async function editUserConfig(request: Request, edits: Edit[]): Promise<void> {
  if (edits.length === 0) return;
  const quoted = (key: string) => `"${key.replace(/["\\]/g, '\\$&')}"`;
  await request('config/batchWrite', {
    edits: edits.map(([path, value]) => ({ keyPath: path.map(quoted).join('.'), value, mergeStrategy: 'replace' })),
  });
}
