// Codex's config files, read from disk: a hook cannot wait to ask Codex, and a flag cannot take back all that they say.

import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, win32 } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { ifPresent, readText } from '../../system/files.ts';
import type { Platform } from '../../system/platform.ts';
import type { Table } from '../../system/table.ts';
import { parseToml } from '../../system/toml.ts';
import { LAYOUT } from '../layout.ts';

export const codexHome = (): string => process.env.CODEX_HOME || join(homedir(), '.codex');

/** Where an administrator keeps Codex's settings. */
export const systemFolder = (platform: Platform, { ProgramData = 'C:\\ProgramData' }: NodeJS.ProcessEnv): string =>
  platform === 'win32' ? win32.join(ProgramData, 'OpenAI', 'Codex') : '/etc/codex';

const SYSTEM_FOLDER = systemFolder(process.platform, process.env);
const MAX_CONFIG_BYTES = 4 * 1024 * 1024;

/** Empty for a file that is not there. It throws for one that cannot be read. */
export const readConfig = (file: string): Table => parseToml(readText(file, MAX_CONFIG_BYTES) ?? '', file);

/** The same, and empty too for one that cannot be read: Codex names such a file itself, if it loads it at all. */
export const configIn = (file: string): Table => attempt(() => readConfig(file)) ?? {};

const inBothHomes = (name: string): string[] => [SYSTEM_FOLDER, codexHome()].map((dir) => join(dir, name));

/** Every file that may be a project's config for `dir`, trusted or not, the nearest first. */
export function projectConfigs(dir: string): string[] {
  return [join(dir, LAYOUT.config), ...(dirname(dir) === dir ? [] : projectConfigs(dirname(dir)))];
}

export const userConfigs = (): string[] => inBothHomes('config.toml');

/** The files that `codex -p NAME` adds. */
export const namedConfigs = (): string[] =>
  (ifPresent(() => readdirSync(codexHome())) ?? [])
    .filter((name) => name.endsWith('.config.toml'))
    .map((name) => join(codexHome(), name));

/** An administrator's, which win over any flag. */
export const managedConfigs = (): string[] => inBothHomes('managed_config.toml');

export const REQUIREMENTS = join(SYSTEM_FOLDER, 'requirements.toml');
