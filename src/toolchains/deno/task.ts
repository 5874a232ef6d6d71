import { attempt } from '../../system/errors.ts';
import { parseJsonc } from '../settings/jsonc.ts';

interface DenoConfig {
  tasks?: Record<string, string | { command?: unknown } | undefined>;
}

/** The command of a task in the text of a deno.json. */
export function taskIn(config: string, name: string): string | undefined {
  const task = attempt(() => (parseJsonc(config) as DenoConfig).tasks?.[name]);
  const command = typeof task === 'string' ? task : task?.command;
  return typeof command === 'string' ? command : undefined;
}
