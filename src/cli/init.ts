import * as clack from '@clack/prompts';
import { type Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Finding } from '../setup/finding.ts';
import type { Consents } from '../setup/host-setup.ts';
import { DEFAULT_HOST, HOSTS } from '../setup/hosts.ts';
import { type InitOptions, type InitUser, init } from '../setup/init.ts';
import { DEFAULT, EFFORTS, MODEL_NAME, ROLE_NAMES, type RoleName } from '../setup/roles.ts';
import { askConsent, QUESTIONS } from './init-questions.ts';
import { dryRunReport, installedReport, nextStepText } from './init-report.ts';
import { findingText, hasTerminal, hostOption } from './setup-output.ts';
import { EXIT, print } from './terminal.ts';

type Flags = Omit<InitOptions, 'checks' | 'roles' | 'consents'> &
  Consents &
  Partial<Record<`${RoleName}${'Model' | 'Effort'}`, string>> & { yes?: boolean; check?: string[] };

const CONSENT_FLAGS = HOSTS.flatMap(({ flags }) => flags);

function optionsOf(flags: Flags): InitOptions {
  const settings = (role: RoleName) => ({ model: flags[`${role}Model`], effort: flags[`${role}Effort`] });
  return {
    ...flags,
    checks: flags.check,
    roles: { executor: settings('executor'), retry: settings('retry'), reviewer: settings('reviewer') },
    consents: Object.fromEntries(CONSENT_FLAGS.map(({ name }) => [name, flags[name]])),
  };
}

const MARKS = { ok: 'success', warn: 'warn', fail: 'error' } as const;

async function run(flags: Flags, dist: string): Promise<void> {
  const isInteractive = hasTerminal() && !flags.dryRun;
  const say = (status: Finding['status'], text: string) =>
    isInteractive ? clack.log[MARKS[status]](text) : print(`${text}\n`);
  const user: InitUser = {
    questions: isInteractive && !flags.yes ? QUESTIONS : undefined,
    askConsent: isInteractive ? askConsent : undefined,
    planned(plan) {
      for (const text of (flags.dryRun ? dryRunReport : installedReport)(plan)) say('ok', text);
    },
    starting: (what) => (isInteractive ? clack.log.step : print)(`${what}…`),
    found: (finding) => say(finding.status, findingText(finding)),
  };
  if (isInteractive) clack.intro(manifest.name);
  const next = await init(process.cwd(), dist, optionsOf(flags), user);
  if (!next) return print('A dry run: nothing was changed.');
  if (isInteractive) clack.outro(nextStepText(next).replaceAll('\n', '\n   '));
  else print(nextStepText(next));
  if (next.isConsentInVain) process.exitCode = EXIT.failed;
}

function addCheck(command: string, earlier: string[] = []): string[] {
  if (!command.trim()) throw new InvalidArgumentError('A check needs a command, such as "npm test".');
  return [...new Set([...earlier, command.trim()])];
}

function modelName(name: string): string {
  if (MODEL_NAME.test(name)) return name;
  throw new InvalidArgumentError(`Give a model's name as its host spells it, or "${DEFAULT}".`);
}

const ROLE_HELP: Record<RoleName, string> = {
  executor: `the executors' model; "${DEFAULT}" is the session's`,
  retry: `a stronger executor after a failed round; "${DEFAULT}" is none`,
  reviewer: "the reviewer's model",
};

export function addInit(dist: string, program: Command): void {
  const command = program
    .command('init')
    .description('install the kit in this repository, or upgrade it')
    .addOption(hostOption(`the program to install it for (default: those that have it, or else ${DEFAULT_HOST.name})`))
    .option('-y, --yes', 'answer every question except those about trust and the sandbox')
    .option('--check <command>', 'a check to run after every round, in place of those found; repeatable', addCheck)
    .option('--no-trial', 'do not try the checks')
    .option('--dir <folder>', 'where to install (default: the nearest package, or else the root)')
    .option('--dry-run', 'show the diff and change nothing')
    .option('--reset-protocol', "replace your edited protocol with this version's")
    .action((flags: Flags) => run(flags, dist));
  for (const { name, help } of CONSENT_FLAGS) command.option(`--${name}`, help.on).option(`--no-${name}`, help.off);
  for (const role of ROLE_NAMES) {
    command.option(`--${role}-model <model>`, ROLE_HELP[role], modelName);
    command.addOption(new Option(`--${role}-effort <effort>`, 'its reasoning effort').choices([...EFFORTS, DEFAULT]));
  }
}
