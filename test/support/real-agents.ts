// The built `run` command with outside agents: the real programs with scripted models, and a user's own script.
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { programIn } from '../../src/system/search-path.ts';
import { quote } from '../../src/system/shell.ts';
import { startChatModel } from './chat-model.ts';
import { claudeEnv, hasClaude, startClaudeModel } from './claude.ts';
import { type Files, type Fixture, PACKAGE_ROOT } from './fixture.ts';
import { type Model, type ModelRequest, onLoopback, type Reply } from './model.ts';
import { call, shell } from './replies.ts';
import { startRun } from './runner.ts';
import { tiny } from './tiny.ts';

const has = (program: string) => programIn((process.env.PATH ?? '').split(delimiter), program) !== undefined;

export const INSTALLED = { codex: true, claude: hasClaude, opencode: has('opencode'), deepseek: has('dsh') };

type Role = 'manager' | 'executor' | 'reviewer';

/** What the user's own agent gives to the shell, each time that it is started. */
type Turn = string | (() => string | Promise<string>);

/** For a real agent, the replies of each of its sessions in order. */
export type Scripts = Partial<Record<Role, Turn[]> & Record<keyof typeof INSTALLED, Reply[][]>>;

/** A command for any agent's shell tool. */
export const bash =
  (command: string): Reply =>
  (request) =>
    request.host === 'chat' ? call('bash', { command, description: 'A command' }) : shell(command);

/** The command that writes `next.yaml`. */
export const plans = (contract: object): string => `printf %s ${quote(stringify(contract))} > .lh-state/next.yaml`;

export const DONE = plans({ stop: 'done', why: 'All is there.' });

export const judges = (verdict: 'pass' | 'fail', ...findings: string[]): string =>
  `printf %s ${quote(`\`\`\`yaml\n${stringify({ verdict, findings })}\`\`\``)}`;

/** Gives a project the agent `own`, with these arguments. */
export function addOwnAgent(fixture: Fixture, ...args: string[]): Fixture {
  const command = [process.execPath, join(PACKAGE_ROOT, 'test/support/own-agent.mjs'), ...args];
  fixture.write({ '.codex/lh.toml': `[agents.own]\ncommand = ${JSON.stringify(command)}\n` });
  return fixture;
}

export const withOwnAgent = async (policy?: object, files?: Files) => addOwnAgent(await tiny(policy, files));

async function serveOwnAgent(scripts: Scripts) {
  const prompts: Record<Role, string[]> = { manager: [], executor: [], reviewer: [] };
  const server = createServer(async (request, response) => {
    const { role, prompt } = JSON.parse(await text(request));
    const turn = scripts[role]?.[prompts[role].push(prompt) - 1] ?? 'echo Done.';
    response.end(typeof turn === 'string' ? turn : await turn());
  });
  const { url, close } = await onLoopback(server);
  onTestFinished(close);
  return { prompts, url };
}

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
export async function startOutside(
  fixture: Fixture,
  args: string[],
  scripts: Scripts = {},
  more: Record<string, string> = {},
) {
  const { prompts, url } = await serveOwnAgent(scripts);
  const env = { OWN_AGENT_URL: url };
  const requests: Record<string, ModelRequest[]> = {};
  for (const [name, real] of Object.entries(REAL).filter(([name]) => name in scripts)) {
    const model = await real.start({ roots: scripts[name] });
    onTestFinished(() => model.close());
    Object.assign(env, real.env(fixture, model));
    requests[name] = model.requests;
  }
  const started = await startRun(fixture, args, { roots: scripts.codex, env: { ...env, ...more } });
  requests.codex = started.requests;
  return { child: started.child, ended: started.ended.then((result) => ({ ...result, prompts, requests })) };
}

export const outside = async (...args: Parameters<typeof startOutside>) => (await startOutside(...args)).ended;

/** The fixture's PATH as on a machine without these. They may share a folder with what the kit needs. */
export function withoutPrograms({ env, dir }: Fixture, ...programs: string[]): string {
  const linked = (folder: string) => {
    const copy = mkdtempSync(join(dir, 'bin'));
    for (const name of readdirSync(folder))
      if (!programs.includes(name)) symlinkSync(join(folder, name), join(copy, name));
    return copy;
  };
  return env.PATH.split(delimiter)
    .map((folder) => (programs.some((name) => programIn([folder], name)) ? linked(folder) : folder))
    .join(delimiter);
}
