import * as clack from '@clack/prompts';
import { type Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { projectTrust } from '../hosts/codex/trust.ts';
import { requireCodex } from '../hosts/codex/version.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { readInstructions } from '../run/input/policy.ts';
import type { Project } from '../run/project.ts';
import type { Change } from '../setup/changes.ts';
import { commitInstall, mayGrantTrust, ownHooks, viewOf } from '../setup/commit.ts';
import { codexFindings } from '../setup/doctor/codex.ts';
import { earlierEntries } from '../setup/doctor/files.ts';
import { attempt, type Finding, isFailure, warn } from '../setup/doctor/finding.ts';
import { modelFindings } from '../setup/doctor/models.ts';
import { WRITTEN } from '../setup/handlers.ts';
import { type Choices, planInstall } from '../setup/install.ts';
import { placeFor, requireWorkablePlace, trustFolders } from '../setup/place.ts';
import { DEFAULT, EFFORTS, MODEL_NAME, ROLE_NAMES, type RoleName } from '../setup/role-file.ts';
import { messageOf } from '../system/errors.ts';
import { DIST } from '../system/self.ts';
import { indent, lines, oneLine } from '../system/text.ts';
import { detectChecks, type FoundCheck } from '../toolchains/detect.ts';
import { askChecks, askFolder, askRoles, askTrust, trustAlsoEnables } from './init-questions.ts';
import { checksReport, fileNotes, nextStep } from './init-report.ts';
import { LOOPBACK_GIVEN, tryChecks } from './init-trial.ts';
import { changeDiff, changeList, findingText, hasTerminal } from './setup-output.ts';
import { EXIT, print } from './terminal.ts';

type Options = Partial<Record<`${RoleName}${'Model' | 'Effort'}`, string>> & {
  yes?: boolean;
  trust?: boolean;
  check?: string[];
  dir?: string;
  dryRun?: boolean;
  resetProtocol?: boolean;
  loopback?: boolean;
  trial: boolean;
};

interface Plan {
  choices: Choices;
  /** The checks that were detected, if there was no policy yet. */
  found?: FoundCheck[];
}

async function plan(project: Project, options: Options, asks: boolean): Promise<Plan> {
  let found: FoundCheck[] | undefined;
  const settings = (role: RoleName) => ({ model: options[`${role}Model`], effort: options[`${role}Effort`] });
  const choices: Choices = {
    checks: options.check?.map((run) => ({ run })),
    detect: () => (found ??= detectChecks(project.root, project.repo.root)),
    resetProtocol: options.resetProtocol,
    loopback: options.loopback,
    roles: { executor: settings('executor'), retry: settings('retry'), reviewer: settings('reviewer') },
  };
  // Before any question, so that a refusal wastes no answers.
  planInstall(project, DIST, choices);
  if (!asks) return { choices, found };
  if (found) choices.checks = await askChecks(found);
  const chosen = Object.values(choices.roles).some(({ model, effort }) => model ?? effort);
  if (!project.installed && !chosen) choices.roles = (await askRoles()) ?? choices.roles;
  return { choices, found };
}

async function wantsTrust(project: Project, changes: Change[]): Promise<boolean> {
  const view = await viewOf(project);
  const decision = projectTrust(view.config, trustFolders(project));
  const trusted = ownHooks(project, view).filter(({ trustStatus }) => trustStatus === 'trusted');
  const settled = trusted.length === WRITTEN.length && !changes.some(({ name }) => name === LAYOUT.config);
  return !settled && decision?.trusted !== false && askTrust(project, !decision);
}

function headline({ root, installed }: Project, changes: Change[]): string {
  const kit = `${manifest.name} ${manifest.version}`;
  if (changes.length === 0) return `${kit} is up to date in ${oneLine(root)}.`;
  return lines(`${installed ? 'Updated' : 'Installed'} ${kit} in ${oneLine(root)}`, indent(changeList(changes)));
}

async function init(options: Options): Promise<void> {
  const framed = hasTerminal() && !options.dryRun;
  const asks = framed && !options.yes;
  let project = await placeFor(process.cwd(), options.dir);
  await requireCodex();
  if (framed) clack.intro(manifest.name);
  if (asks && !project.installed && !options.dir && project.root !== project.repo.root) {
    project = { ...project, root: await askFolder(project) };
  }
  await requireWorkablePlace(project);
  const { choices, found: detected } = await plan(project, options, asks);
  const changesFor = (keepsEntries: boolean) => planInstall(project, DIST, { ...choices, keepsEntries });
  const asksTrust = framed && options.trust === undefined;
  const trust = asksTrust ? await wantsTrust(project, changesFor(false)) : options.trust === true;
  // New entries that Codex does not trust would turn the kit off.
  const changes = changesFor(!(trust && (await mayGrantTrust(project))));
  const found = detected ?? [];
  const markdown = changes.find(({ name }) => name === LAYOUT.instructions)?.next ?? readInstructions(project.root);
  if (options.dryRun) {
    const listed = changes.length > 0 ? [changeDiff(changes), indent(changeList(changes))] : [headline(project, [])];
    return print([...listed, checksReport(markdown, found), 'A dry run: nothing was changed.'].join('\n\n'));
  }
  const { view, opened } = await commitInstall(project, changes, trust);

  const say = (status: 'ok' | 'warn' | 'fail', text: string) =>
    framed ? clack.log[({ ok: 'success', warn: 'warn', fail: 'error' } as const)[status]](text) : print(`${text}\n`);
  const findings = [
    ...(await fileNotes(project, markdown)),
    ...[earlierEntries(project) ?? []].flat(),
    ...codexFindings(project, view),
    ...(await attempt('models', () => modelFindings(project, view))),
  ];
  say('ok', headline(project, changes));
  const checks = checksReport(markdown, found);
  say('ok', checks);
  if (opened && options.trust) say('ok', `This project is now trusted. ${trustAlsoEnables(project)}`);
  for (const finding of findings) {
    if (finding.status !== 'ok' || finding.id === 'hooks') say(finding.status, findingText(finding));
  }
  if (options.loopback) say('ok', LOOPBACK_GIVEN.text);
  const hasNewChecks = detected !== undefined || options.check !== undefined;
  if (options.trial && (asks || hasNewChecks) && !checks.startsWith('No')) {
    const show = (finding: Finding) => say(finding.status, findingText(finding));
    const starting = (what: string) => (framed ? clack.log.step : print)(`${what}…`);
    const chosen = found.map(({ run }) => run);
    const choices = { asks, offersLoopback: options.loopback === undefined, chosen, starting, show };
    // The kit is installed by now, so nothing that goes wrong here may end `init` as if it were not.
    const tried = await tryChecks(project, choices).catch((error) => {
      show(warn('check', `The checks could not be tried: ${messageOf(error)}`));
      return [];
    });
    findings.push(...tried);
  }
  (framed ? clack.outro : print)(nextStep(project, findings));
  if (trust && findings.some((finding) => isFailure(finding) && /^(project|hooks)$/.test(finding.id))) {
    process.exitCode = EXIT.failed;
  }
}

function addCheck(command: string, earlier: string[] = []): string[] {
  if (!command.trim()) throw new InvalidArgumentError('A check needs a command, such as "npm test".');
  return [...new Set([...earlier, command.trim()])];
}

function modelName(name: string): string {
  if (MODEL_NAME.test(name)) return name;
  throw new InvalidArgumentError(`Give a model's name as Codex spells it, or "${DEFAULT}".`);
}

const ROLE_HELP: Record<RoleName, string> = {
  executor: `the executors' model; "${DEFAULT}" is the session's`,
  retry: `a stronger executor after a failed round; "${DEFAULT}" is none`,
  reviewer: "the reviewer's model",
};

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .description('install the kit in this repository, or upgrade it')
    .option('-y, --yes', 'answer every question except those about trust and the sandbox')
    .option('--trust', "trust the kit's own hooks in Codex, and the project, which enables all of its Codex config")
    .option('--no-trust', 'trust nothing, and do not ask')
    .option('--check <command>', 'a check to run after every round, in place of those found; repeatable', addCheck)
    .option('--no-trial', 'do not try the checks')
    .option('--loopback', "give Codex's sessions here the private loopback that checks have (Linux)")
    .option('--no-loopback', 'take that away again, and do not ask')
    .option('--dir <folder>', 'where to install (default: the nearest package, or else the root)')
    .option('--dry-run', 'show the diff and change nothing')
    .option('--reset-protocol', "replace your edited protocol with this version's")
    .action(init);
  for (const role of ROLE_NAMES) {
    command.option(`--${role}-model <model>`, ROLE_HELP[role], modelName);
    command.addOption(new Option(`--${role}-effort <effort>`, 'its reasoning effort').choices([...EFFORTS, DEFAULT]));
  }
}
