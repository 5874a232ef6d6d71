import { delimiter } from 'node:path';
import { USERS_PATH, usersFolders } from './search-path.ts';

let configured: Record<string, string> = {};

/**
 * Variables that the host sets for commands in its sandbox. They stay out of this process's own environment, since they
 * may name files that an agent can write.
 */
export function configureCommands(variables: Record<string, string>): void {
  configured = variables;
}

/** Carries more such variables, as JSON, from `run` to the hooks of its Codex. */
export const ADDED_VARIABLES = 'LH_VARIABLES';

export const addedVariables = (): Record<string, string> => JSON.parse(process.env[ADDED_VARIABLES] || '{}');

/** Gives a sandboxed command the PATH back that this process has guarded. */
export function searchPath(): Record<'PATH' | typeof USERS_PATH, string> {
  const folders = new Set([...usersFolders(), ...(process.env.PATH?.split(delimiter) ?? [])]);
  return { [USERS_PATH]: '', PATH: configured.PATH ?? [...folders].join(delimiter) };
}

/** What a sandboxed command would have without the kit. Whatever the kit adds to a variable is added to these values. */
export const commandEnv = (): NodeJS.ProcessEnv => ({
  ...process.env,
  ...configured,
  ...addedVariables(),
  ...searchPath(),
});
