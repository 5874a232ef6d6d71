import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { addedVariables, searchPath } from '../../system/environment.ts';
import { InputError } from '../../system/errors.ts';
import { readText, writeAtomic } from '../../system/files.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { tableOf } from '../../system/table.ts';
import { claudeProgram, requireClaude } from '../claude/binary.ts';
import { CLAUDE_SERVER } from '../claude/entries.ts';
import { EFFORTS } from '../claude/settings.ts';
import { tokensOf } from '../claude/transcript.ts';
import { parseLine } from '../codex/exec-events.ts';
import { TOOL_NAMES } from '../launcher.ts';
import { roleFileOf } from '../layout.ts';
import type { Agent, AgentCommand, AgentOutput, Job } from './agent.ts';
import { headlessSettings } from './claude-settings.ts';
import { failureOfStatus, requireSuccess } from './failures.ts';

const MAX_ROLE_BYTES = 256 * 1024;
const SIGN_IN = 'Sign in with `claude auth login`';

interface Line {
  type: string;
  session_id: string;
  message: { id: string; model: string; usage?: Record<string, number> };
  rate_limit_info: { status: string; resetsAt?: number };
  result: string;
  terminal_reason: string;
  api_error_status: number;
  modelUsage: Record<string, Record<string, number>>;
}

const TOOL_FLAGS = [`--mcp-config=${JSON.stringify(CLAUDE_SERVER)}`, `--allowedTools=${Object.values(TOOL_NAMES)}`];

const variablesFile = ({ folder, role }: Job): string => join(folder, `${role}-env.sh`);

/** `--restricted` loads no settings, hooks or servers from disk, and keeps the edit tools within the folder. */
function restricted(job: Job, ...args: string[]): AgentCommand {
  const { settings, env } = headlessSettings(job);
  return {
    argv: [claudeProgram(), '--restricted', '--strict-mcp-config', '--settings', JSON.stringify(settings), ...args],
    env: { ...env, CLAUDE_ENV_FILE: variablesFile(job), CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
  };
}

export const claude: Agent = {
  confinesItself: true,
  hasTools: () => true,
  efforts: EFFORTS,

  roleChoice({ root }, role) {
    const text = readText(join(root, roleFileOf('claude', role)), MAX_ROLE_BYTES) ?? '';
    const keys = tableOf(parseDocument(text.split(/\n---\s/)[0] ?? '').toJS());
    const [model, effort] = [keys.model, keys.effort].map((value) =>
      value && value !== 'inherit' ? String(value) : undefined,
    );
    return { model, effort };
  },

  async check(job, ask) {
    await requireClaude();
    // A command of its own, which starts the sandbox and asks no model.
    requireSuccess(await ask(restricted(job, '-p'), '/usage'), 'Claude Code does not start with its sandbox');
    if ((await ask(restricted(job, 'auth', 'status'))).exitCode !== 0) {
      throw new InputError(`Claude Code is not signed in. ${SIGN_IN}.`);
    }
    return [];
  },

  /** Claude Code itself has the guarded PATH, and its commands get the user's. */
  prepare(job) {
    const variables = Object.entries({ ...addedVariables(), ...searchPath() });
    writeAtomic(variablesFile(job), variables.map(([name, value]) => `export ${name}=${quote(value)}\n`).join(''));
  },

  command: (job, _prompt, session) =>
    restricted(
      job,
      ...['-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'acceptEdits'],
      '--tools=Bash,Read,Edit,Write,NotebookEdit,Glob,Grep',
      ...(job.role === 'executor' ? TOOL_FLAGS : []),
      ...Object.entries({ model: job.model, effort: job.effort, resume: session }).flatMap(([flag, value]) =>
        value ? `--${flag}=${value}` : [],
      ),
    ),

  reader() {
    // Each block of a reply has a line, with the whole reply's usage.
    const replies = new Set<string>();
    let resetsAt: number | undefined;
    function read(report: AgentOutput, line: Partial<Line>): AgentOutput {
      const { type, message, rate_limit_info: limit, result = '' } = line;
      if (limit) resetsAt = limit.status === 'rejected' ? limit.resetsAt : undefined;
      if (type === 'assistant' && message && message.model !== '<synthetic>' && !replies.has(message.id)) {
        replies.add(message.id);
        const used = tokensOf(message.usage);
        return { ...report, model: message.model, tokens: report.tokens + used };
      }
      if (type !== 'result') return report;
      const used = Object.values(line.modelUsage ?? {}).reduce(
        (total, { inputTokens = 0, cacheCreationInputTokens = 0, outputTokens = 0 }) =>
          total + inputTokens + cacheCreationInputTokens + outputTokens,
        0,
      );
      const ended = { ...report, session: line.session_id, tokens: Math.max(report.tokens, used) };
      if (line.terminal_reason !== 'api_error') return { ...ended, lastMessage: result };
      const failure = failureOfStatus(line.api_error_status, result, SIGN_IN);
      if (line.api_error_status !== 429 || !resetsAt) return { ...ended, failure };
      return { ...ended, failure: { ...failure, kind: 'limit', resetsAt: new Date(resetsAt * 1000).toISOString() } };
    }
    return (report, lines) => lines.map(parseLine<Line>).reduce(read, report);
  },
};
