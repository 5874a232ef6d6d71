import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { Sandbox } from '../../hosts/sandbox.ts';
import { awake } from '../../system/clock.ts';
import { configureLogin } from '../../system/environment.ts';
import { attempt } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { loginArgv, loginVariables } from '../../system/login-shell.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { isSecretName, secretsIn } from '../../system/secret-values.ts';
import { readStored } from '../../system/stored-json.ts';
import { supervise } from '../../system/supervised.ts';
import type { Auditor } from '../auditor.ts';

type Variables = Record<string, string>;

const PATIENCE_MS = 10_000;

/** What is taken stands in a command line and in a file. */
const isPublic = ([name, value]: [string, string]) => !isSecretName(name) && secretsIn(name, value, false).length === 0;

/** The profile runs confined, since a version manager in it reads files of the project. */
async function ask(sandbox: Sandbox, cwd: string): Promise<Variables> {
  const shell = process.env.SHELL || attempt(() => userInfo().shell) || '/bin/sh';
  const child = supervise(sandbox(loginArgv(shell, process.env)), { cwd, stdout: 'pipe', stderr: 'ignore' });
  const limit = awake.limit(PATIENCE_MS);
  limit.onabort = child.stop;
  const { stdout = '', exitCode } = await child.process;
  limit.onabort = null;
  if (exitCode !== 0 && !limit.aborted && sandbox.fallback) return ask(sandbox.fallback, cwd);
  return Object.fromEntries(Object.entries(loginVariables(String(stdout))).filter(isPublic));
}

const asked = new WeakMap<Sandbox, Promise<Variables>>();

async function variablesFor({ project, sandbox, turn }: Auditor): Promise<Variables> {
  const file = join(project.repo.privateDir, 'login.json');
  const kept = readStored<{ turn: string; variables: Variables }>(file);
  if (kept?.turn === turn) return kept.variables;
  if (!asked.has(sandbox)) asked.set(sandbox, ask(sandbox, project.cwd));
  const variables = await (asked.get(sandbox) as Promise<Variables>);
  if (turn !== null) writeAtomic(file, JSON.stringify({ turn, variables }));
  return variables;
}

/** Gives commands what the login shell would, as executors have it. A profile can be slow, so it runs once a turn. */
export async function takeLoginShell(auditor: Auditor): Promise<void> {
  if (hasPosixShell(process.platform)) configureLogin(await variablesFor(auditor));
}
