import { homedir } from 'node:os';
import { join } from 'node:path';
import { hostsOfUrls } from '../../system/bridge/address.ts';
import { InputError } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { parseLine } from '../codex/exec-events.ts';
import type { Agent, AgentCommand, AgentOutput, Job } from './agent.ts';
import { failureOfStatus, requireSuccess } from './failures.ts';
import { linkInto, requireProgram } from './state.ts';

const SIGN_IN = 'Sign in with `opencode auth login`';

/** The folders that it writes, and what it needs of the user's own in each. */
const HOMES = [
  { variable: 'XDG_CONFIG_HOME', usual: '.config', needed: /^(?!\.gitignore$)/ },
  { variable: 'XDG_DATA_HOME', usual: '.local/share', needed: /auth\.json$/ },
  { variable: 'XDG_STATE_HOME', usual: '.local/state', needed: /^model\.json$/ },
  { variable: 'XDG_CACHE_HOME', usual: '.cache', needed: /^models\.json$/ },
];

/** Of the providers for which it lists no address. A ChatGPT login has hosts of its own. */
const USUAL_HOSTS = new Map([
  ['anthropic', ['api.anthropic.com']],
  ['openai', ['api.openai.com', 'auth.openai.com', 'chatgpt.com']],
  ['google', ['generativelanguage.googleapis.com']],
  ['groq', ['api.groq.com']],
  ['mistral', ['api.mistral.ai']],
  ['xai', ['api.x.ai']],
]);

interface Line {
  type: string;
  sessionID: string;
  part: {
    text?: string;
    reason?: string;
    tokens?: Record<'input' | 'output' | 'reasoning', number> & { cache?: { write: number } };
  };
  error: { name?: string; data?: { message?: string; statusCode?: number } };
}

function started({ state, role }: Job, ...args: string[]): AgentCommand {
  // An executor may have written the project's config and plugins, which would then decide what its reviewer says.
  const isWary = role === 'reviewer';
  return {
    argv: [...requireProgram('opencode', 'npm install -g opencode-ai'), ...args, ...(isWary ? ['--pure'] : [])],
    env: {
      ...Object.fromEntries(HOMES.map(({ variable, usual }) => [variable, join(state, usual)])),
      ...(isWary && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      // It tells nothing of what a subagent uses.
      OPENCODE_PERMISSION: JSON.stringify({ ...JSON.parse(process.env.OPENCODE_PERMISSION || '{}'), task: 'deny' }),
    },
  };
}

function read(
  report: AgentOutput,
  { type, sessionID: session = report.session, part, error }: Partial<Line>,
): AgentOutput {
  if (type === 'text') return { ...report, session, lastMessage: part?.text };
  if (type === 'error') {
    const { statusCode, message = error?.name ?? '' } = error?.data ?? {};
    const status = error?.name === 'ProviderAuthError' ? 401 : statusCode;
    return { ...report, failure: failureOfStatus(status, message, SIGN_IN) };
  }
  if (type !== 'step_finish') return report;
  const { input = 0, output = 0, reasoning = 0, cache } = part?.tokens ?? {};
  const tokens = report.tokens + input + output + reasoning + (cache?.write ?? 0);
  // It can exit with 0 half-way, and what it said before a call is then no last message.
  return { ...report, session, tokens, lastMessage: part?.reason === 'tool-calls' ? undefined : report.lastMessage };
}

/** Each model's own address, which is empty where its provider's library knows that. */
function modelsIn(listing: string): Map<string, string> {
  const entries = [...listing.matchAll(/^(\S+)\n(\{\n[\s\S]*?\n\})$/gm)];
  return new Map(entries.map(([, name = '', json = '']) => [name, JSON.parse(json).api?.url ?? '']));
}

/** With no model chosen anywhere, it may take any provider that the user has. */
function providerHosts(job: Job, models: Map<string, string>, configJson: string): string[] {
  const config = JSON.parse(configJson);
  const chosen = job.model ?? config.model;
  const hosts = [...models].flatMap(([name, url]) => {
    if (chosen && name !== chosen) return [];
    const [provider = ''] = name.split('/');
    const baseURL = config.provider?.[provider]?.options?.baseURL ?? process.env[`${provider.toUpperCase()}_BASE_URL`];
    return baseURL || url ? hostsOfUrls(baseURL || url) : (USUAL_HOSTS.get(provider) ?? []);
  });
  return [...new Set(hosts)];
}

export const opencode: Agent = {
  async check(job, ask) {
    const answerTo = async (role: Job['role'], ...args: string[]) =>
      requireSuccess(await ask(started({ ...job, role }, ...args)), 'OpenCode does not start in the sandbox');
    // As a reviewer it has the user's own settings alone.
    const usersModels = modelsIn(await answerTo('reviewer', 'models', '--verbose'));
    const fits = (models: string[]) => (job.model ? models.includes(job.model) : models.length > 0);
    const models = fits([...usersModels.keys()])
      ? [...usersModels.keys()]
      : (await answerTo(job.role, 'models')).split('\n').filter(Boolean);
    if (fits(models)) return providerHosts(job, usersModels, await answerTo('reviewer', 'debug', 'config'));
    const choice = models.length > 0 ? `, or name one of ${listSome(models)}` : '';
    throw new InputError(`OpenCode has no model${job.model ? ` ${job.model}` : ''}. ${SIGN_IN}${choice}.`);
  },

  /** Its commands inherit these variables, so they must go on finding what other tools keep there. */
  prepare({ state }) {
    for (const { variable, usual, needed } of HOMES) {
      const [ours, users] = [join(state, usual), process.env[variable] || join(homedir(), usual)];
      linkInto(ours, users, (name) => name !== 'opencode');
      linkInto(join(ours, 'opencode'), join(users, 'opencode'), (name) => needed.test(name));
    }
  },

  command: (job, _prompt, session) =>
    started(
      job,
      // Without `--auto`, the first question that nobody answers ends its run.
      ...['run', '--format', 'json', '--auto', '--title', `lh ${job.role}`, '--dir', job.cwd],
      ...Object.entries({ model: job.model, variant: job.effort, session }).flatMap(([flag, value]) =>
        value ? `--${flag}=${value}` : [],
      ),
    ),

  reader: () => (report, lines) => lines.map(parseLine<Line>).reduce(read, report),
};
