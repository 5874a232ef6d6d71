/** The variable by which `run` tells the hooks that a manager is unattended, and whose words its prompt is. */
export const RUNNER_VARIABLE = 'LH_RUNNER';

/**
 * - `task`: the prompt is the user's own request or follow-up.
 * - `resume`: the user asked to go on but said nothing. Their changes are taken in, and a pause is lifted.
 * - `continue`: the next manager of the same `run`.
 */
export type RunnerMode = 'task' | 'resume' | 'continue';

export function runnerMode(): RunnerMode | undefined {
  return (['task', 'resume', 'continue'] as const).find((mode) => mode === process.env[RUNNER_VARIABLE]);
}
