import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '../system/errors.ts';
import { ifPresent, readText } from '../system/files.ts';

export const MAX_TASK_BYTES = 256 * 1024;

function readTaskFile(name: string, cwd: string): string {
  // A shell does not expand a `~` that follows `@`.
  const path = resolve(cwd, name.replace(/^~(?=[/\\])/, homedir));
  if (!ifPresent(() => statSync(path))?.isFile()) {
    throw new InputError(
      `--task @${name}: there is no file ${path}. Fix the path; if this is the task's own text, put a space before the @.`,
    );
  }
  return readText(path, MAX_TASK_BYTES, name) ?? '';
}

/** The user's words, from `--task TEXT` or `--task @FILE`. */
export function readTask(value: string, cwd: string): string {
  const file = value.startsWith('@') ? value.slice(1) : undefined;
  const text = (file === undefined ? value : readTaskFile(file, cwd)).replace(/\r\n?/g, '\n').trim();
  if (!text) throw new InputError(`${file ?? 'The task'} is empty. Say what should be done.`);
  if (Buffer.byteLength(text) > MAX_TASK_BYTES) {
    throw new InputError(
      `The task is over ${MAX_TASK_BYTES / 1024} KB. Put the detail in a file, and name that file in the task.`,
    );
  }
  return text;
}
