import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { InputError } from '../../system/errors.ts';
import { readText, writeAtomic } from '../../system/files.ts';
import { advice } from '../../system/self.ts';
import { parseToml } from '../../system/toml.ts';
import { LAYOUT } from '../layout.ts';

const MAX_ROLE_BYTES = 256 * 1024;

export interface ModelChoice {
  model?: string;
  effort?: string;
}

/** A setting for `codex exec -c`. A JSON string is a TOML string too. */
export const setting = (key: string, value: string): string[] => ['-c', `${key}=${JSON.stringify(value)}`];

/** A role's settings, from the first of these checkouts that has its file. */
export function readRole(checkouts: string[], role: string): Record<string, unknown> {
  const name = `${LAYOUT.roles}/${role}.toml`;
  const text = checkouts.map((root) => readText(join(root, name), MAX_ROLE_BYTES, name)).find(Boolean);
  if (!text) throw new InputError(`${name} is missing or empty. Run ${advice('init')}.`);
  return parseToml(text, name);
}

/**
 * The arguments that give a role another model or effort. A role's file wins over a spawn's choice, so Codex is pointed
 * at a changed copy in `folder`.
 */
export function overrideRole(role: string, settings: object, { model, effort }: ModelChoice, folder: string): string[] {
  if (!model && !effort) return [];
  const copy = join(folder, `${role}.toml`);
  mkdirSync(folder, { recursive: true });
  writeAtomic(
    copy,
    stringify({ ...settings, ...(model && { model }), ...(effort && { model_reasoning_effort: effort }) }),
  );
  return setting(`agents.${role}.config_file`, copy);
}
