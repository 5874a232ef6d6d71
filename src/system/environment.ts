import { delimiter } from 'node:path';
import { withLoginFolders } from './login-shell.ts';
import { USERS_PATH, usersFolders } from './search-path.ts';

let configured: Record<string, string> = {};

/**
 * Variables that the host sets for commands in its sandbox. They stay out of this process's own environment, since they
 * may name files that an agent can write.
 */
export function configureCommands(variables: Record<string, string>): void {
  configured = variables;
}

let login: Record<string, string> = {};

/** The variables of the user's login shell. A command gets those that it would otherwise lack. */
export function configureLogin(variables: Record<string, string>): void {
  login = variables;
}

/** Carries more variables for commands, as JSON, from `run` to the hooks of its Codex. */
export const ADDED_VARIABLES = 'LH_VARIABLES';

export const addedVariables = (): Record<string, string> => JSON.parse(process.env[ADDED_VARIABLES] || '{}');

/** Gives a sandboxed command the PATH back that this process has guarded. */
export function searchPath(): Record<'PATH' | typeof USERS_PATH, string> {
  const folders = new Set([...usersFolders(), ...(process.env.PATH?.split(delimiter) ?? [])]);
  return { [USERS_PATH]: '', PATH: configured.PATH ?? [...folders].join(delimiter) };
}

/** What a check's shell has to set, as it does not inherit it from this process or the sandbox. */
export function commandExports(): Record<string, string> {
  const lacking = Object.entries(login).filter(([name]) => !(name in process.env || name in configured));
  const path = searchPath();
  const PATH = configured.PATH ?? withLoginFolders(path.PATH.split(delimiter), login.PATH).join(delimiter);
  return { ...Object.fromEntries(lacking), ...addedVariables(), ...path, PATH };
}

/** What a sandboxed command would have without the kit. Whatever the kit adds to a variable is added to these values. */
export const commandEnv = (): NodeJS.ProcessEnv => ({ ...process.env, ...configured, ...commandExports() });
