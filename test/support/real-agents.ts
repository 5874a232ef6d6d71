// The built `run` command on the real programs, with scripted models. A user's own script plays the other roles.
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { programIn } from '../../src/system/search-path.ts';
import { startChatModel } from './chat-model.ts';
import { claudeEnv, hasClaude, startClaudeModel } from './claude.ts';
import type { Fixture } from './fixture.ts';
import type { Model, ModelRequest, Reply } from './model.ts';
import { call, shell } from './replies.ts';
import { startRun } from './runner.ts';
import { type Scripts, serveOwnAgent } from './scripted-run.ts';
import { startWebProxy } from './web-proxy.ts';

const has = (program: string) => programIn((process.env.PATH ?? '').split(delimiter), program) !== undefined;

export const INSTALLED = { codex: true, claude: hasClaude, opencode: has('opencode'), deepseek: has('dsh') };

/** For a real agent, the replies of each of its sessions in order. */
type AllScripts = Scripts & Partial<Record<keyof typeof INSTALLED, Reply[][]>>;

/** A command for any agent's shell tool. */
export const bash =
  (command: string): Reply =>
  (request) =>
    request.host === 'chat' ? call('bash', { command, description: 'A command' }) : shell(command);

/** Gives the user the models `scripted/main` and `scripted/small`, with all that calls out turned off. */
function openCodeEnv({ home }: Fixture, { url }: Model): Record<string, string> {
  const folder = join(home, '.config/opencode');
  const model = { limit: { context: 200_000, output: 8000 } };
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
    models: { main: model, small: model },
  };
  const files = {
    'opencode.json': {
      model: 'scripted/main',
      enabled_providers: ['scripted'],
      share: 'disabled',
      provider: { scripted },
    },
    // Without these it would fetch its plugin package.
    'package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
  };
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  return Object.fromEntries(
    ['MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']),
  );
}

const REAL = {
  claude: { start: startClaudeModel, env: (_: Fixture, model: Model) => claudeEnv(model) },
  opencode: { start: startChatModel, env: openCodeEnv },
  deepseek: {
    start: startChatModel,
    env: (_: Fixture, { url }: Model) => ({
      DEEPSEEK_BASE_URL: url,
      DEEPSEEK_API_KEY: 'dummy',
      DSH_TELEMETRY_MODE: 'DISABLED',
    }),
  },
};

/** Starts `run`, and leaves it running. */
export async function startAgents(
  fixture: Fixture,
  args: string[],
  scripts: AllScripts = {},
  more: Record<string, string> = {},
) {
  const prompts = await serveOwnAgent(fixture, scripts);
  const env = {};
  const requests: Record<string, ModelRequest[]> = {};
  for (const [name, real] of Object.entries(REAL).filter(([name]) => name in scripts)) {
    const model = await real.start({ roots: scripts[name] });
    onTestFinished(() => model.close());
    // An outside agent's provider has a name, which only the user's proxy knows.
    const url = name === 'claude' ? model.url : model.url.replace('127.0.0.1', 'provider.test');
    Object.assign(env, real.env(fixture, { ...model, url }), name !== 'claude' && (await startWebProxy()).env);
    requests[name] = model.requests;
  }
  const started = await startRun(fixture, args, { roots: scripts.codex, env: { ...env, ...more } });
  requests.codex = started.requests;
  return { child: started.child, ended: started.ended.then((result) => ({ ...result, prompts, requests })) };
}

export const runAgents = async (...args: Parameters<typeof startAgents>) => (await startAgents(...args)).ended;
