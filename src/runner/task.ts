import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { RUN_PROMPT } from '../../templates/run.ts';
import type { Message } from '../journal/calls.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent, readText, requireUtf8 } from '../system/files.ts';
import { plain } from '../system/text.ts';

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

const tooLong = (way: string) => new InputError(`The task is over ${MAX_TASK_BYTES / 1024} KB. ${way}`);

async function readInput(input: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size > MAX_TASK_BYTES) throw tooLong('Pass on less of it, as with `tail -n 300`.');
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  requireUtf8(bytes, 'Standard input');
  return plain(new TextDecoder().decode(bytes));
}

export type Task = Pick<Message, 'text' | 'quoted'>;

/** The user's words, from `--task TEXT` or `--task @FILE`, or from `--task @-` what they pass on. */
export async function readTask(
  value: string,
  cwd: string,
  input = (): AsyncIterable<Buffer> => process.stdin,
): Promise<Task> {
  if (value === '@-') {
    const text = (await readInput(input())).replace(/^\s*\n/, '').trimEnd();
    if (!text) throw new InputError('Standard input is empty, so there is nothing to do.');
    return { text: RUN_PROMPT.quoted(text), quoted: true };
  }
  const file = value.startsWith('@') ? value.slice(1) : undefined;
  const text = (file === undefined ? value : readTaskFile(file, cwd)).replace(/\r\n?/g, '\n').trim();
  if (!text) throw new InputError(`${file ?? 'The task'} is empty. Say what should be done.`);
  if (Buffer.byteLength(text) > MAX_TASK_BYTES)
    throw tooLong('Put the detail in a file, and name that file in the task.');
  return { text };
}
