// Claude Code's settings, read from disk.
import { lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../system/errors.ts';
import { ifPresent, readText } from '../../system/files.ts';
import type { Platform } from '../../system/platform.ts';
import { type Table, tableOf } from '../../system/table.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';

const MAX_BYTES = 4 * 1024 * 1024;

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

export interface Layer {
  file: string;
  /** The folder that its paths start from. */
  base: string;
  settings: Table;
}

export const claudeHome = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');

/** Where an administrator keeps Claude Code's settings. */
export const managedFolder = (platform: Platform): string =>
  platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

function layer(file: string, base: string): Layer {
  const text = readText(file, MAX_BYTES);
  try {
    return { file, base, settings: text?.trim() ? tableOf(JSON.parse(text)) : {} };
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${messageOf(error)}. Fix it, then try again.`);
  }
}

/** The top of the repository around `dir`. For a linked worktree, that of the main checkout. */
function checkoutOf(dir: string): string | undefined {
  const marker = ifPresent(() => lstatSync(join(dir, '.git')));
  if (!marker) return dirname(dir) === dir ? undefined : checkoutOf(dirname(dir));
  const link = marker.isFile() ? readText(join(dir, '.git'), MAX_BYTES) : undefined;
  return resolve(dir, /^gitdir: (.+)\/\.git\/worktrees\/[^/]+$/.exec(link ?? '')?.[1] ?? '');
}

/** Every folder and worktree also gets the local settings of that checkout, if it is the user's and not their home. */
function localFiles(root: string): string[] {
  const top = checkoutOf(root) ?? root;
  const isOthers = (name: string) => ifPresent(() => lstatSync(join(top, name)).uid !== process.getuid?.());
  const isShared = top !== root && top !== homedir() && !['', '.git', CLAUDE_LAYOUT.folder].some(isOthers);
  return [...(isShared ? [top] : []), root].map((folder) => join(folder, CLAUDE_LAYOUT.local));
}

/** The settings of a session in the folder `root`, the layer that wins first. */
export function readLayers(root: string): Layer[] {
  const managed = managedFolder(process.platform);
  const parts = (ifPresent(() => readdirSync(join(managed, 'managed-settings.d'))) ?? [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join('managed-settings.d', name));
  return [
    ...[...parts.sort().reverse(), 'managed-settings.json'].map((name) => layer(join(managed, name), managed)),
    ...[...localFiles(root), join(root, CLAUDE_LAYOUT.settings)].map((file) => layer(file, root)),
    layer(join(claudeHome(), 'settings.json'), claudeHome()),
  ];
}

const valueAt = ({ settings }: Layer, key: string): unknown =>
  key.split('.').reduce<unknown>((table, name) => tableOf(table)[name], settings);

/** The value in force of a dotted key. */
export const setting = (layers: Layer[], key: string): unknown =>
  layers.map((one) => valueAt(one, key)).find((value) => value !== undefined);

/** The layers whose permission rules count. An administrator can have Claude Code pass over all but their own. */
export function ruleLayers(layers: Layer[]): Layer[] {
  const managed = layers.filter(({ base }) => base === managedFolder(process.platform));
  return setting(managed, 'allowManagedPermissionRulesOnly') === true ? managed : layers;
}

/** A list holds the items of every layer. */
export const listed = (layers: Layer[], key: string): { item: unknown; base: string }[] =>
  layers.flatMap((one) => [valueAt(one, key) ?? []].flat().map((item) => ({ item, base: one.base })));

/** An absolute path or glob. A folder stands for all that it holds. */
export const absolute = (path: string, base: string): string =>
  resolve(base, path.replace(/^~(?=\/|$)/, () => homedir()).replace(/\/\*\*$/, '/'));

/** The paths of a sandbox list. Those of `credentials.files` come in objects. */
export const sandboxPaths = (layers: Layer[], key: string): string[] =>
  listed(layers, `sandbox.${key}`).map(({ item, base }) => absolute(String(tableOf(item).path ?? item), base));

/** The paths that deny rules keep from a tool. In a rule, `//` begins at the top of the disk and `/` at the layer's base. */
export function deniedPaths(layers: Layer[], tool: 'Read' | 'Edit', cwd: string): string[] {
  return listed(layers, 'permissions.deny').flatMap(({ item, base }) => {
    const [, named, path = ''] = /^(\w+)\((.+)\)$/s.exec(String(item)) ?? [];
    if (named !== tool) return [];
    if (path.startsWith('//')) return absolute(path.slice(1), '/');
    return path.startsWith('/') ? absolute(`.${path}`, base) : absolute(path, cwd);
  });
}
