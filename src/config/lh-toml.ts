// `.codex/lh.toml`: the user's exceptions to the sandbox, in a file that no agent can write.

import { join } from 'node:path';
import { HOST_FILES } from '../hosts/files.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Reach } from '../hosts/sandbox.ts';
import { AGENTS } from '../hosts/worker.ts';
import { ANY_HOST, onLoopback, parseAddress } from '../system/bridge/address.ts';
import { LOWEST_PORT } from '../system/bridge/bridge.ts';
import { InputError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { clip, oneLine } from '../system/text.ts';
import { parseToml } from '../system/toml.ts';

export interface LhToml {
  /** Whether checks may use the network. */
  network?: boolean;
  /** The ports of the host's loopback that they may reach without it. */
  ports?: number[];
  /** On macOS, which has no private loopback: whether they may use the host's. */
  loopback?: boolean;
  /** Whether executors have the `install` tool. A list names hosts that it may reach besides the user's registries. */
  install?: boolean | string[];
  /** A program and its arguments, to be told when a run completes, pauses or dies. */
  notify?: string[];
  /** A command that prepares a new worktree. */
  setup?: string;
  /** For `run`, by name: the user's own agents, and what an outside agent may reach beside its provider. */
  agents?: Record<string, { command?: string[]; domains?: string[] }>;
}

const isText = (value: unknown): boolean => typeof value === 'string' && !value.includes('\0');
const isArgv = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText) && value[0] !== '';

const AGENT_NAME = /^[a-z][\w-]{0,39}$/i;

const isFlag = (value: unknown): boolean => typeof value === 'boolean';
const isPort = (value: unknown): boolean =>
  Number.isInteger(value) && Number(value) >= LOWEST_PORT && Number(value) < 2 ** 16;
const isHost = (value: unknown): boolean => typeof value === 'string' && parseAddress(value) !== undefined;
const isListOf = (fits: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(fits);

/** They confine their own commands, by their own settings. */
const HOSTS = Object.keys(HOST_FILES);

function isAgent([name, table]: [string, unknown]): boolean {
  const { command, domains = [], ...rest } = Object(table);
  const isKnown = AGENTS.some((known) => known === name);
  const starts = isKnown ? command === undefined : isArgv(command) && command.length > 0;
  const reaches = isListOf((item) => item === ANY_HOST || isHost(item))(domains);
  return AGENT_NAME.test(name) && !HOSTS.includes(name) && starts && reaches && Object.keys(rest).length === 0;
}

export const SETTINGS_KEYS = new Map<string, { fits(value: unknown): boolean; example: string }>([
  ['network', { fits: isFlag, example: '`network = true` or `network = false`' }],
  [
    'ports',
    { fits: isListOf(isPort), example: `a list of numbers from ${LOWEST_PORT} up, as in \`ports = [5432, 6379]\`` },
  ],
  ['loopback', { fits: isFlag, example: '`loopback = true` or `loopback = false`' }],
  [
    'install',
    {
      fits: (value) => isFlag(value) || isListOf(isHost)(value),
      example: '`install = true`, or a list of more hosts, as in `install = ["npm.example.com"]`',
    },
  ],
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
      fits: (value) => typeof value === 'object' && Object.entries(Object(value)).every(isAgent),
      example: `tables such as \`[agents.mine]\`, each with \`command = ["my-agent", "--yes"]\` and at most \`domains = ["api.example.com"]\`, and named with one word. ${AGENTS.filter((name) => !HOSTS.includes(name)).join(' and ')} take only domains, and ${HOSTS.join(' and ')} no table`,
    },
  ],
]);

/** `root` is the project's folder. */
export function readSettings(root: string): LhToml {
  const text = readText(join(root, LAYOUT.settings), 64 * 1024, LAYOUT.settings) ?? '';
  const settings = parseToml(text, LAYOUT.settings);
  for (const [name, value] of Object.entries(settings)) {
    const key = SETTINGS_KEYS.get(name);
    if (!key) {
      const known = [...SETTINGS_KEYS.keys()].join(', ');
      throw new InputError(`${LAYOUT.settings} has the key "${clip(oneLine(name), 40)}". It may hold only ${known}.`);
    }
    if (!key.fits(value)) throw new InputError(`In ${LAYOUT.settings}, ${name} must be ${key.example}.`);
  }
  return settings;
}

/** What `run --agent` takes in this project: the kit's agents, then the user's own. */
export const agentNames = (root: string): string[] => [
  ...new Set([...AGENTS, ...Object.keys(readSettings(root).agents ?? {})]),
];

/** What the user lets checks reach. */
export function checksReach(root: string): Reach {
  const { network = false, ports = [], loopback } = readSettings(root);
  return { network, loopback, hosts: ports.map(onLoopback) };
}
