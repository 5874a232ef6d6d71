// A role's file, as flags of `codex exec`. Codex itself reads such a file only for a subagent.
import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import { parseToml } from '../../system/toml.ts';
import { type ROLE, roleFileOf } from '../layout.ts';

const MAX_ROLE_BYTES = 256 * 1024;

/**
 * With the model and the effort, all that Codex takes from a role's file. A flag counts as the user's own word, so any
 * other key, such as `sandbox_mode` or `model_provider`, would gain a power that it never had.
 */
const KEYS = ['developer_instructions', 'model_reasoning_summary', 'model_verbosity', 'personality', 'service_tier'];

/** A role can turn these off, and none on. */
const FEATURES = ['shell_tool', 'apps', 'personality', 'plugins', 'memories', 'request_permissions_tool'];

/** A JSON string is a TOML string too, but for DEL. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml)}]`;
  if (typeof value === 'string') return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  if (typeof value !== 'object') return String(value);
  return `{${Object.entries(tableOf(value)).map(([key, item]) => `${inlineToml(key)}=${inlineToml(item)}`)}}`;
}

export const setting = (key: string, value: unknown): string[] => ['-c', `${key}=${inlineToml(value)}`];

/** A role's settings, from the first of these folders that has its file. */
export function readRole(roots: string[], role: keyof typeof ROLE): Table | undefined {
  const name = roleFileOf('codex', role);
  const text = roots.map((root) => readText(join(root, name), MAX_ROLE_BYTES, name)).find(Boolean);
  return text ? parseToml(text, name) : undefined;
}

export function roleFlags(role: Table): string[] {
  const [features, skills] = [tableOf(role.features), tableOf(role.skills)];
  const switches = {
    ...Object.fromEntries(FEATURES.map((name) => [`features.${name}`, features[name]])),
    'skills.include_instructions': skills.include_instructions,
    'skills.bundled.enabled': tableOf(skills.bundled).enabled,
  };
  const skillsOff = [skills.config].flat().filter((skill) => tableOf(skill).enabled === false);
  return [
    ...KEYS.flatMap((key) => (role[key] === undefined ? [] : setting(key, role[key]))),
    ...Object.entries(switches).flatMap(([key, value]) => (value === false ? setting(key, false) : [])),
    ...(skillsOff.length > 0 ? setting('skills.config', skillsOff) : []),
  ];
}
