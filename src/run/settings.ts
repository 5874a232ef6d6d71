// `.codex/lh.toml`: the user's exceptions to the sandbox, in a file that no agent can write.
import { join } from 'node:path';
import { LAYOUT } from '../hosts/layout.ts';
import { InputError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { clip, oneLine } from '../system/text.ts';
import { parseToml } from '../system/toml.ts';

export interface Settings {
  /** Whether checks may use the network. */
  network?: boolean;
  /** A program and its arguments, to be told when a run completes, pauses or dies. */
  notify?: string[];
  /** A command that prepares a new worktree. */
  setup?: string;
}

const isText = (value: unknown): boolean => typeof value === 'string' && !value.includes('\0');

const KEYS = new Map<string, { fits(value: unknown): boolean; example: string }>([
  ['network', { fits: (value) => typeof value === 'boolean', example: '`network = true` or `network = false`' }],
  [
    'notify',
    {
      fits: (value) => Array.isArray(value) && value.every(isText) && value[0] !== '',
      example: 'a program and its arguments, as in `notify = ["mail", "-s", "The run", "me"]`',
    },
  ],
  ['setup', { fits: isText, example: 'a command, as in `setup = "npm ci"`' }],
]);

/** `root` is the project's folder. */
export function readSettings(root: string): Settings {
  const text = readText(join(root, LAYOUT.settings), 64 * 1024, LAYOUT.settings) ?? '';
  const settings = parseToml(text, LAYOUT.settings);
  for (const [name, value] of Object.entries(settings)) {
    const key = KEYS.get(name);
    if (!key) {
      const known = [...KEYS.keys()].join(', ');
      throw new InputError(`${LAYOUT.settings} has the key "${clip(oneLine(name), 40)}". It may hold only ${known}.`);
    }
    if (!key.fits(value)) throw new InputError(`In ${LAYOUT.settings}, ${name} must be ${key.example}.`);
  }
  return settings;
}
