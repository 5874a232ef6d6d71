import { join, relative } from 'node:path';
import { ADDED_VARIABLES } from '../../system/environment.ts';
import { attempt, InputError } from '../../system/errors.ts';
import { USERS_PATH } from '../../system/search-path.ts';
import { advice } from '../../system/self.ts';
import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import { codexProgram } from '../codex/binary.ts';
import { managedConfigs, readConfig, userConfigs } from '../codex/config-files.ts';
import { type ExecOutput, readExecLine } from '../codex/exec-events.ts';
import { readRole, roleFlags, setting } from '../codex/exec-roles.ts';
import { lostPath, permissionFlags, variableFlags } from '../codex/exec-sandbox.ts';
import { followTranscript } from '../codex/exec-transcript.ts';
import { failureOf } from '../codex/failures.ts';
import { FULL_ACCESS, usersReach } from '../codex/settings.ts';
import { turnFailure } from '../codex/transcript.ts';
import { requireCodex } from '../codex/version.ts';
import { installedHosts } from '../hosts.ts';
import { SERVER } from '../launcher.ts';
import { LAYOUT, roleFileOf } from '../layout.ts';
import type { Agent, Job, Place, RoleFile } from './agent.ts';
import { IDENTITY_VARIABLE } from './identity.ts';

const needsLogin = (): boolean =>
  !process.env.CODEX_API_KEY &&
  [...userConfigs(), ...managedConfigs()].every(
    (file) => (attempt(() => readConfig(file))?.model_provider ?? 'openai') === 'openai',
  );

/** A linked worktree that lacks a role's file has that of the main checkout. */
function roleIn({ root, top, commonDir }: Place, role: RoleFile): Table | undefined {
  return readRole([root, join(commonDir, '..', relative(top, root))], role);
}

function requireRole(place: Place, role: RoleFile): Table {
  const settings = roleIn(place, role) ?? (role === 'retry' && requireRole(place, 'executor'));
  if (!settings) throw new InputError(`${roleFileOf('codex', role)} is missing or empty. Run ${advice('init')}.`);
  return settings;
}

/** Keeps the project's hook server on, and tells it whom it serves. Codex wants a command even for one that is off. */
function serverFlags({ trusted, identity, place, cwd }: Job): string[] {
  const server = `mcp_servers.${SERVER.name}`;
  const isLoaded = trusted && SERVER.name in tableOf(readConfig(join(place.root, LAYOUT.config)).mcp_servers);
  if (!isLoaded) return [...setting(`${server}.enabled`, false), ...setting(`${server}.command`, 'node')];
  const variables = {
    LH_DISABLE: '',
    [IDENTITY_VARIABLE]: JSON.stringify(identity),
    [USERS_PATH]: lostPath(cwd),
    [ADDED_VARIABLES]: process.env[ADDED_VARIABLES],
  };
  return Object.entries(variables).flatMap(([name, value]) =>
    value === undefined ? [] : setting(`${server}.env.${name}`, value),
  );
}

function flagsOf(job: Job): string[] {
  const { place, cwd, trusted, roleFile, model, effort } = job;
  return [
    ...(job.unconfined ? setting('sandbox_mode', FULL_ACCESS) : permissionFlags(cwd, trusted)),
    // No one is there to ask. With this the model is told so, and no automatic reviewer lets it out of the sandbox.
    ...setting('approval_policy', 'never'),
    ...setting('agents.enabled', false),
    ...variableFlags(cwd, { LH_DISABLE: '' }),
    ...serverFlags(job),
    ...(trusted && roleFile ? roleFlags(requireRole(place, roleFile)) : []),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? setting('model_reasoning_effort', effort) : []),
  ];
}

export const codex: Agent = {
  confinesItself: true,
  hasTools: (trusted) => trusted,
  hooksOf: (root) => (installedHosts(root)[0] === 'claude' ? undefined : 'codex'),
  reach: usersReach,

  roleChoice(place, role) {
    const { model, model_reasoning_effort: effort } = roleIn(place, role) ?? {};
    return { model: model?.toString(), effort: effort?.toString() };
  },

  async check({ trusted, place }, ask) {
    await requireCodex();
    if (trusted) for (const role of ['executor', 'reviewer'] as const) requireRole(place, role);
    if (needsLogin() && (await ask({ argv: [codexProgram(), 'login', 'status'] })).exitCode !== 0) {
      throw new InputError('Codex is not signed in. Run `codex login`.');
    }
    return [];
  },

  command: (job, _prompt, session) => ({
    argv: [codexProgram(), 'exec', '--json', ...flagsOf(job), ...(session ? ['resume', session] : []), '-'],
    // `run` takes the loop through its steps, so the kit's command hooks stay out. The user's own hooks still run.
    env: { LH_DISABLE: '1' },
  }),

  reader() {
    let follow: ReturnType<typeof followTranscript> | undefined;
    let lastError: string | undefined;
    return (report, lines) => {
      const {
        session,
        lastMessage,
        error = report.failure && lastError,
        tokens,
      } = lines.reduce<ExecOutput>(readExecLine, report);
      lastError = error;
      if (session) follow ??= followTranscript(session);
      const { transcript, tokens: recorded = 0 } = follow?.() ?? {};
      // The transcript has the error's code, and when a limit ends, but may be written a moment later.
      const failure = error
        ? (transcript && turnFailure(transcript)) || failureOf({ message: error }, new Date())
        : undefined;
      return { session, transcript, lastMessage, failure, tokens: Math.max(tokens, recorded) };
    };
  },
};
