// `.codex/lh.toml`: the user's exceptions to the sandbox, in a file that no agent can write.
import { join } from 'node:path';
import { LAYOUT } from '../hosts/layout.ts';
import { AGENTS } from '../hosts/worker.ts';
import { InputError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { clip, oneLine } from '../system/text.ts';
import { parseToml } from '../system/toml.ts';

export interface LhToml {
  /** Whether checks may use the network. */
  network?: boolean;
  /** A program and its arguments, to be told when a run completes, pauses or dies. */
  notify?: string[];
  /** A command that prepares a new worktree. */
  setup?: string;
  /** The user's own agents for `run`, by name. */
  agents?: Record<string, { command: string[] }>;
}

const isText = (value: unknown): boolean => typeof value === 'string' && !value.includes('\0');
const isArgv = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText) && value[0] !== '';

const AGENT_NAME = /^[a-z][\w-]{0,39}$/i;

function isOwnAgent([name, table]: [string, unknown]): boolean {
  const { command, ...rest } = Object(table);
  const isFree = AGENT_NAME.test(name) && !AGENTS.some((known) => known === name);
  return isFree && isArgv(command) && command.length > 0 && Object.keys(rest).length === 0;
}

const KEYS = new Map<string, { fits(value: unknown): boolean; example: string }>([
  ['network', { fits: (value) => typeof value === 'boolean', example: '`network = true` or `network = false`' }],
  [
    'notify',
    {
      fits: isArgv,
      example: 'a program and its arguments, as in `notify = ["mail", "-s", "The run", "me"]`',
    },
  ],
  ['setup', { fits: isText, example: 'a command, as in `setup = "npm ci"`' }],
  [
    'agents',
    {
      fits: (value) => typeof value === 'object' && Object.entries(Object(value)).every(isOwnAgent),
      example: `tables such as \`[agents.mine]\`, each with only \`command = ["my-agent", "--yes"]\`, and named with one word that is none of ${AGENTS.join(', ')}`,
    },
  ],
]);

/** `root` is the project's folder. */
export function readSettings(root: string): LhToml {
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

/** What `run --agent` takes in this project: the kit's agents, then the user's own. */
export const agentNames = (root: string): string[] => [...AGENTS, ...Object.keys(readSettings(root).agents ?? {})];
