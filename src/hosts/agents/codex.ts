import { join } from 'node:path';
import { attempt, InputError } from '../../system/errors.ts';
import { codexProgram } from '../codex/binary.ts';
import { readConfig, userConfigs } from '../codex/config-files.ts';
import { SERVER } from '../codex/entries.ts';
import { choiceArguments } from '../codex/exec.ts';
import { NO_OUTPUT, readExecLine } from '../codex/exec-events.ts';
import { setting } from '../codex/exec-roles.ts';
import { confinementOf } from '../codex/exec-sandbox.ts';
import { followThreads, type Threads } from '../codex/exec-threads.ts';
import { failureOf } from '../codex/failures.ts';
import { otherHostRules } from '../codex/sandbox.ts';
import { requireCodex } from '../codex/version.ts';
import { roleFileOf } from '../layout.ts';
import type { Agent } from './agent.ts';

/** No hook, subagent or server of the kit's. Codex wants a command even for a server that is off. */
const ALONE = [
  ...['--disable', 'hooks', '-c', 'agents.enabled=false', '-c', `mcp_servers.${SERVER.name}.enabled=false`],
  ...setting(`mcp_servers.${SERVER.name}.command`, 'node'),
];

const needsLogin = (): boolean =>
  !process.env.CODEX_API_KEY &&
  userConfigs().every((file) => (attempt(() => readConfig(file))?.model_provider ?? 'openai') === 'openai');

export const codex: Agent = {
  confinesItself: true,

  roleChoice(root, role) {
    const { model, model_reasoning_effort: effort } = readConfig(join(root, roleFileOf('codex', role)));
    return { model: model?.toString(), effort: effort?.toString() };
  },

  async check(_job, ask) {
    await requireCodex();
    if (needsLogin() && (await ask({ argv: [codexProgram(), 'login', 'status'] })).exitCode !== 0) {
      throw new InputError('Codex is not signed in. Run `codex login`.');
    }
  },

  command(job, _prompt, session) {
    const flags = ['--json', ...confinementOf(job.cwd, otherHostRules(job.cwd)), ...ALONE, ...choiceArguments(job)];
    return { argv: [codexProgram(), 'exec', ...flags, ...(session ? ['resume', session] : []), '-'] };
  },

  reader() {
    let threads: (() => Threads) | undefined;
    return (report, lines) => {
      const { session, lastMessage, error, tokens } = lines.reduce(readExecLine, { ...NO_OUTPUT, ...report });
      if (session) threads ??= followThreads(session);
      const seen = threads?.();
      const failure = error ? (seen?.failures.at(-1) ?? failureOf({ message: error }, new Date())) : report.failure;
      return { session, lastMessage, failure, tokens: Math.max(tokens, seen?.tokens ?? 0) };
    };
  },
};
