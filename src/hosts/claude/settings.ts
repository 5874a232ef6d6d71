// Claude Code's settings, read from disk.
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../../system/errors.ts';
import { ifPresent, readText } from '../../system/files.ts';
import type { Platform } from '../../system/platform.ts';
import { type Table, tableOf } from '../codex/config-files.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';

const MAX_BYTES = 4 * 1024 * 1024;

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
    throw new InputError(`${file} is not valid JSON: ${messageOf(error)}. Mend it, then try again.`);
  }
}

/** The settings of a session in the folder `root`, the layer that wins first. */
export function readLayers(root: string): Layer[] {
  const managed = managedFolder(process.platform);
  const parts = (ifPresent(() => readdirSync(join(managed, 'managed-settings.d'))) ?? [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join('managed-settings.d', name));
  return [
    ...[...parts.sort().reverse(), 'managed-settings.json'].map((name) => layer(join(managed, name), managed)),
    ...[CLAUDE_LAYOUT.local, CLAUDE_LAYOUT.settings].map((name) => layer(join(root, name), root)),
    layer(join(claudeHome(), 'settings.json'), claudeHome()),
  ];
}

const valueAt = ({ settings }: Layer, key: string): unknown =>
  key.split('.').reduce<unknown>((table, name) => tableOf(table)[name], settings);

/** The value in force of a dotted key. */
export const setting = (layers: Layer[], key: string): unknown =>
  layers.map((one) => valueAt(one, key)).find((value) => value !== undefined);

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
