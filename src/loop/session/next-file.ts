// What the manager has written in `next.yaml`: a contract, or its exit.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { REFUSAL } from '../../../templates/manager.ts';
import { type Contract, hasStep, parseContract, parseExit } from '../../config/contract.ts';
import { CONTRACT_FILE } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { readNext, removeNext, writeStateFiles } from '../../project/state-folder.ts';
import { InputError } from '../../system/errors.ts';
import type { ExitFacts } from '../decide/gate.ts';

export type ManagersExit = Pick<ExitFacts, 'exit' | 'exitProblem'>;

/** The waiting contract, or why it cannot be read. A file that holds only an exit is no contract. */
export function readContract(project: Project): { contract?: Contract; refuse?: string } {
  try {
    const text = readNext(project.cwd);
    return text === undefined || (!hasStep(text) && parseExit(text)) ? {} : { contract: parseContract(text) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refuse: REFUSAL.badContract(error.message) };
  }
}

/** Reads the manager's `stop:` and removes it, so that it speaks for this turn only. What cannot be read is never `done`. */
export function takeExit(project: Project): ManagersExit {
  let found: ManagersExit;
  try {
    const text = readNext(project.cwd);
    const exit = text === undefined ? undefined : parseExit(text);
    if (text === undefined || (!exit && hasStep(text))) return {};
    found = exit ? { exit } : { exitProblem: `${CONTRACT_FILE} has neither \`stop:\` nor \`step:\`.` };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    found = { exitProblem: error.message };
  }
  removeNext(project.cwd);
  return found;
}

export const meansToFinish = ({ exit }: ManagersExit): boolean => (exit?.stop ?? 'done') === 'done';

/**
 * Under `run` a manager ends its message with what it would write in the file, which saves it a request. Gives the
 * rest of the message.
 */
export function nextFromMessage({ cwd }: Project, message = ''): string {
  const whole = message.replaceAll('\r\n', '\n');
  const blocks = [...whole.matchAll(/^(`{3,})(?:ya?ml|text)? *\n([\s\S]*?)^\1 *$/gm)];
  const [fenced = '', , block] = blocks.findLast(([, , text = '']) => hasStep(text) || /^stop\s*:/m.test(text)) ?? [];
  if (block && !existsSync(join(cwd, CONTRACT_FILE))) writeStateFiles(cwd, { [basename(CONTRACT_FILE)]: block });
  return whole.replace(fenced, '').trim();
}
