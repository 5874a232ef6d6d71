import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parse, stringify } from 'yaml';
import { hostsOfUrls } from '../../system/bridge/address.ts';
import { attempt, InputError } from '../../system/errors.ts';
import { readText, writeAtomic } from '../../system/files.ts';
import type { Agent, AgentCommand, Job } from './agent.ts';
import { failureOfStatus, requireSuccess } from './failures.ts';
import { linkInto, requireProgram } from './state.ts';

const SIGN_IN = 'Set DEEPSEEK_API_KEY, or store a key with `dsh web`';
const MODEL = 'agent-default-model';
const OFFICIAL = 'deepseek-official';
const STATUS: Record<string, number> = {
  AUTH: 401,
  MISSING_CREDENTIAL: 401,
  INVALID_CREDENTIAL: 401,
  QUOTA: 402,
  UNKNOWN_MODEL: 404,
};

const usersHome = (): string => process.env.DSH_HOME || join(homedir(), '.dsh');
const textOf = (folder: string, name: string): string => readText(join(folder, name), 2 ** 20) ?? '';

function usersSettings(): Record<string, { provider?: string; baseURL?: string } | undefined> {
  const settings = attempt(() => parse(textOf(usersHome(), 'settings.yaml')) ?? {});
  if (settings) return settings;
  throw new InputError(`${join(usersHome(), 'settings.yaml')} cannot be read as YAML. Fix it.`);
}

function providerHosts(): string[] {
  const { [MODEL]: chosen, 'llm-deepseek': official, ...others } = usersSettings();
  if ((chosen?.provider ?? OFFICIAL) !== OFFICIAL) {
    return hostsOfUrls(JSON.stringify(Object.entries(others).filter(([section]) => section.startsWith('llm-'))));
  }
  const { DEEPSEEK_BASE_URL } = { ...parseEnv(textOf(usersHome(), '.env')), ...process.env };
  return hostsOfUrls(official?.baseURL ?? DEEPSEEK_BASE_URL ?? 'https://api.deepseek.com');
}

const program = (): string[] => requireProgram('dsh', 'npm install -g @deepseek-ai/dsh');

/** The kit's sandbox is the tighter of the two, and not every system lets one start inside another. */
const started = ({ state }: Job, ...args: string[]): AgentCommand => ({
  argv: [...program(), '--profile', 'headless', ...args],
  env: { DSH_HOME: state, DSH_PERMISSION_MODE: 'danger-full-access' },
});

export const deepseek: Agent = {
  efforts: [],

  async check(job, ask) {
    // On an older Node it gives its help, and crashes only when it has a task.
    const [node = '', script] = program();
    const version = script && (await ask({ argv: [node, '--version'] })).stdout.trim();
    if (version && Number.parseInt(version.slice(1), 10) < 22) {
      throw new InputError(
        `DeepSeek Harness needs Node 22, and ${node} is ${version}. Put a newer one first on the PATH.`,
      );
    }
    requireSuccess(await ask(started(job, '--help')), 'DeepSeek Harness does not start in the sandbox');
    const stored = [
      textOf(usersHome(), '.credentials.yaml'),
      ...[usersHome(), job.cwd].map((dir) => attempt(() => textOf(dir, '.env'))),
    ];
    const hasKey = process.env.DEEPSEEK_API_KEY || stored.some((text) => text?.includes('DEEPSEEK_API_KEY'));
    if (!hasKey && Object.keys(usersSettings()).every((section) => !section.startsWith('llm-'))) {
      throw new InputError(`DeepSeek Harness has no key. ${SIGN_IN}.`);
    }
    return providerHosts();
  },

  /** It has no flag for the model, and its settings win over a patch. */
  prepare({ state, model }) {
    linkInto(state, usersHome(), (name) =>
      /^(\.credentials\.yaml|\.env|cordis\.patch\.yml|AGENTS\.md|skills)$/.test(name),
    );
    const settings = usersSettings();
    const chosen = model && { [MODEL]: { provider: settings[MODEL]?.provider ?? OFFICIAL, model } };
    writeFileSync(join(state, 'settings.yaml'), stringify({ ...settings, ...chosen }), { mode: 0o600 });
  },

  /** It reads no standard input, and a prompt may be longer than an argument can be. It would not wait for a subagent. */
  command(job, task) {
    const patch = join(job.folder, `${job.role}-patch.json`);
    const off = ['tool-subagent', 'tool-subagent-fork'].map((id) => ({ id, disabled: true }));
    writeAtomic(patch, JSON.stringify([{ id: 'headless-runner', config: { task } }, ...off]));
    return started(job, '--patch', patch, `lh ${job.role}`);
  },

  failureIn(stderr) {
    const [, code, words = ''] = /^dsh: ([A-Z_]+): (.*)/ms.exec(stderr) ?? [];
    return code ? failureOfStatus(STATUS[code], words, SIGN_IN) : undefined;
  },
};
