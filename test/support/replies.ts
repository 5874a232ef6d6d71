// What a scripted model can do. Each reply takes the form that the request's model uses.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { NO_STEP, use } from './claude-model.ts';
import { type Item, type ModelRequest, type Reply, say } from './model.ts';

export { say };

/** v2 uses subagent protocol v2 and code mode; v1 uses protocol v1 and direct tool calls. */
export const MODELS = { v2: 'gpt-6.2-sol', v1: 'gpt-5.5' } as const;

const isV1 = (request: ModelRequest) => request.body.model === MODELS.v1;

/** Whether it calls the shell and the patch tool itself, and not from a script. */
const isDirect = (request: ModelRequest) => isV1(request) || request.host === 'fake';

const isClaude = (request: ModelRequest) => request.host === 'claude';

export const call = (name: string, args: object, namespace?: string): Item => ({
  type: 'function_call',
  name,
  namespace,
  arguments: JSON.stringify(args),
});

/** A code-mode script. */
export const script = (input: string): Item => ({ type: 'custom_tool_call', name: 'exec', input });

export const shell =
  (cmd: string, options: object = {}): Reply =>
  (request) =>
    isClaude(request)
      ? use('Bash', { command: cmd })
      : isDirect(request)
        ? call('exec_command', { cmd, ...options })
        : script(`const r = await tools.exec_command(${JSON.stringify({ cmd, ...options })});\ntext(r.output);`);

export const patch =
  (body: string): Reply =>
  (request) => {
    const input = `*** Begin Patch\n${body}\n*** End Patch`;
    return isDirect(request)
      ? { type: 'custom_tool_call', name: 'apply_patch', input }
      : script(`text(await tools.apply_patch(${JSON.stringify(input)}));`);
  };

/** One of the kit's tools for executors. */
export const tool =
  (name: 'check' | 'install', input: object = {}): Reply =>
  (request) =>
    isClaude(request)
      ? use(`mcp__lh_codex_kit__${name}`, input)
      : isDirect(request)
        ? call(name, input, 'mcp__lh_codex_kit')
        : script(
            `// @exec: {"yield_time_ms": 3600000}\ntext((await tools.mcp__lh_codex_kit__${name}(${JSON.stringify(input)})).content[0].text);`,
          );

/** A last message that ends with a contract or an exit, as a manager under `run` gives one. */
export const proposes = (content: object): Item => say(`This is next.\n\n\`\`\`yaml\n${stringify(content)}\`\`\``);

/** Writes whole files with one patch; null deletes one. */
export function write(files: Record<string, string | null>): Reply {
  const hunks = Object.entries(files).map(([path, text]) =>
    text === null
      ? `*** Delete File: ${path}`
      : `*** Add File: ${path}\n${text.replace(/\n$/, '').replace(/^/gm, '+')}`,
  );
  return (request) => (isClaude(request) ? claudeWrite(files, request) : patch(hunks.join('\n')));
}

/** Its Write takes absolute paths, and replaces only a file that has been read. */
function claudeWrite(files: Record<string, string | null>, { text }: ModelRequest): Item {
  const cwd = /working directory: (.+)/i.exec(text)?.[1] as string;
  const calls = Object.entries(files).flatMap(([name, content]) => {
    const file_path = resolve(cwd, name);
    if (content === null) return use('Bash', { command: `rm '${file_path}'` });
    const written = use('Write', { file_path, content: content.replace(/\n?$/, '\n') });
    return existsSync(file_path) ? [use('Read', { file_path }), written] : written;
  });
  return { together: calls };
}

/** Writes `next.yaml`, from an object or as typed. */
export const next = (content: object | string): Reply =>
  write({ '.lh-state/next.yaml': typeof content === 'string' ? content : stringify(content, { lineWidth: 0 }) });

export const spawn =
  (args: { agent_type?: string; [key: string]: unknown } = { agent_type: 'lh_executor' }): Reply =>
  (request) =>
    isClaude(request)
      ? use('Agent', { description: 'A step', prompt: 'Do your brief', subagent_type: args.agent_type })
      : isV1(request)
        ? call('spawn_agent', { message: 'Do your brief', ...args }, 'multi_agent_v1')
        : call('spawn_agent', { task_name: 'step', message: 'gAAAAopaque', ...args }, 'collaboration');

/** The id (v1) or task name (v2) that the latest successful spawn returned. */
export function lastSpawned(request: ModelRequest): string {
  const outputs = request.body.input
    .filter(({ type }) => type === 'function_call_output')
    .map(({ output }) => String(output));
  return outputs.flatMap((output) => /^\{"(?:agent_id|task_name)":"([^"]+)"/.exec(output)?.[1] ?? []).at(-1) ?? 'none';
}

export const wait = (): Reply => (request) =>
  isClaude(request)
    ? NO_STEP
    : isV1(request)
      ? call('wait_agent', { targets: [lastSpawned(request)] }, 'multi_agent_v1')
      : call('wait_agent', {}, 'collaboration');

/** After a spawn that the kit may have refused, when there would be nobody to wait for. */
export const waitIfSpawned: Reply = (request) => {
  if (isClaude(request)) return wait();
  const answer = request.body.input.findLast(({ type }) => type === 'function_call_output');
  return /^\{"(agent_id|task_name)"/.test(String(answer?.output)) ? wait() : shell('true');
};

export const followUp = (): Reply => (request) =>
  isV1(request)
    ? call('send_input', { target: lastSpawned(request), message: 'One more thing' }, 'multi_agent_v1')
    : call('followup_task', { target: lastSpawned(request), message: 'gAAAAopaque' }, 'collaboration');

const refusal = (status: number, error: object, headers?: object): Item => ({ status, error, headers });

/** The ways in which a provider turns a request down. Each is a reply. */
export const REFUSED = {
  wrongModel: refusal(400, { code: 'model_not_found', message: 'The model `gpt-0` does not exist' }),
  signedOut: refusal(401, { code: 'invalid_api_key', message: 'Incorrect API key provided' }),
  noQuota: refusal(429, { type: 'insufficient_quota', code: 'insufficient_quota' }),
  /** Too many requests just now, with no usage limit reached. */
  rateLimit: refusal(429, { code: 'rate_limit_exceeded' }),
  /** A usage limit that ends this long after the request. */
  usageLimit:
    (seconds: number): Reply =>
    () => {
      const at = Math.ceil(Date.now() / 1000 + seconds);
      const headers = { 'x-codex-primary-used-percent': '100', 'x-codex-primary-reset-at': String(at) };
      return refusal(429, { type: 'usage_limit_reached', plan_type: 'pro', resets_at: at }, headers);
    },
};

/** The manager's three calls for one round. */
export const round = (contract: object | string): Reply[] => [next(contract), spawn(), wait()];

export const finish = (words = 'Checks passed.'): Reply[] => [next({ stop: 'done', why: words }), say(words)];

/** The manager's calls when it is asked for a review. */
export const review = (): Reply[] => [spawn({ agent_type: 'lh_reviewer' }), wait()];

/** A reviewer's last message. */
export const judgement = (verdict: 'pass' | 'fail', ...findings: string[]): Item =>
  say(`I have looked.\n\n\`\`\`yaml\n${stringify({ verdict, findings })}\`\`\``);
