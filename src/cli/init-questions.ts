// What `init` asks on a terminal.
import * as clack from '@clack/prompts';
import { repoPath } from '../git/repo-path.ts';
import type { Project } from '../project/project.ts';
import type { HostSetup } from '../setup/host-setup.ts';
import { hostTitles } from '../setup/hosts.ts';
import type { Questions } from '../setup/init.ts';
import type { NewCheck } from '../setup/instructions-file.ts';
import { MODEL_NAME, type RoleSettings, type SettingsByRole } from '../setup/roles.ts';
import { InputError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { FoundCheck } from '../toolchains/place.ts';

async function answer<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const value = await question;
  if (clack.isCancel(value)) throw new InputError('Cancelled. Nothing was changed.');
  return value as Exclude<T, symbol>;
}

/** Cancelling counts as no. */
export async function agrees(message: string, initialValue: boolean): Promise<boolean> {
  return (await clack.confirm({ message, initialValue })) === true;
}

function askFolder({ repo, root }: Project, hosts: HostSetup[]): Promise<string> {
  const options = [
    {
      value: root,
      label: `This package, ${oneLine(repoPath(repo, root))}`,
      hint: `start ${hostTitles(hosts, 'or')} in it`,
    },
    { value: repo.root, label: 'The whole repository' },
  ];
  return answer(clack.select({ message: 'Where should the loop run?', options }));
}

async function askChecks(found: FoundCheck[]): Promise<NewCheck[]> {
  if (found.length > 0) {
    const options = found.map((check) => ({ value: check, label: check.run, hint: `from ${check.source}` }));
    const message = 'Which checks must pass after every round?';
    return answer(clack.multiselect({ message, options, initialValues: found, required: false }));
  }
  const run = await answer(
    clack.text({ message: 'No checks were found. Which command tests this project? (Enter for none)' }),
  );
  return run.trim() ? [{ run: run.trim() }] : [];
}

async function askRole(efforts: string[], who: string): Promise<RoleSettings> {
  const validate = (name = '') => (!name || MODEL_NAME.test(name) ? undefined : 'A model name has no spaces.');
  const model = await answer(clack.text({ message: `Model for ${who} (Enter for no change)`, validate }));
  const options = ['', ...efforts].map((value) => ({ value, label: value || 'no change' }));
  const effort = await answer(clack.select({ message: 'Its reasoning effort', options, maxItems: 6 }));
  return { model: model || undefined, effort: effort || undefined };
}

async function askRoles(efforts: string[]): Promise<SettingsByRole | undefined> {
  const message = "Use your session's model for the executors and the reviewer?";
  if (await answer(clack.confirm({ message }))) return undefined;
  return {
    executor: await askRole(efforts, 'executors'),
    retry: await askRole(efforts, 'the executor after a failed round'),
    reviewer: await askRole(efforts, 'the reviewer'),
  };
}

export const QUESTIONS: Questions = { folder: askFolder, checks: askChecks, roles: askRoles, agrees };

export function askConsent(explanation: string, message: string): Promise<boolean> {
  clack.log.info(explanation);
  return answer(clack.confirm({ message }));
}
