// `init`, from the choice of a folder to the next step.
import { relative } from 'node:path';
import { policyOf, readInstructions } from '../config/policy.ts';
import { findSection } from '../config/section.ts';
import { isIgnored } from '../git/ignore-rules.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { lines } from '../system/text.ts';
import { detectChecks } from '../toolchains/detect.ts';
import type { FoundCheck } from '../toolchains/place.ts';
import type { FileEdit } from './changes.ts';
import { type Finding, isFailure, type OnProgress, warn } from './finding.ts';
import type { AskConsent, Consents, HostSetup, InstallReport } from './host-setup.ts';
import { DEFAULT_HOST, HOSTS, hostNamed, hostsIn, hostTitles, programsOf, usualHosts } from './hosts.ts';
import { type Agrees, tryChecks } from './init-trial.ts';
import { type Choices, commitInstall, planInstall } from './install.ts';
import { type NewCheck, protocolState } from './instructions-file.ts';
import { placeFor, requireWorkablePlace } from './place.ts';
import { DEFAULT, ROLE_NAMES, type SettingsByRole } from './roles.ts';

export interface InitOptions {
  host?: HostName;
  dir?: string;
  /** Replace those that are detected, or that the policy has. */
  checks?: string[];
  roles: SettingsByRole;
  consents: Consents;
  resetProtocol?: boolean;
  dryRun?: boolean;
  trial: boolean;
}

/** The questions that `--yes` answers. */
export interface Questions {
  folder(project: Project, hosts: HostSetup[]): Promise<string>;
  checks(found: FoundCheck[]): Promise<NewCheck[]>;
  roles(efforts: string[]): Promise<SettingsByRole | undefined>;
  agrees: Agrees;
}

export interface InitPlan {
  project: Project;
  changes: FileEdit[];
  /** AGENTS.md after the changes. */
  instructions: string;
  /** The checks that were detected, if there was no policy yet. */
  detected?: FoundCheck[];
}

/** Whoever runs `init`. With no terminal, they can be asked nothing. */
export interface InitUser extends OnProgress {
  questions?: Questions;
  askConsent?: AskConsent;
  /** The changes are made or, in a dry run, would be. */
  planned(plan: InitPlan): void;
}

export interface NextStep {
  /** The hosts that would now run the loop. */
  ready: HostSetup[];
  /** Where to start them, from the folder of the command; empty if that one will do. */
  folder: string;
  /** The hosts' own words on what comes next. */
  notes: string[];
  isConsentInVain: boolean;
}

/** Refuses an option that would have no effect on these hosts, or the wrong one. */
function requireFitting(hosts: HostSetup[], { consents, roles }: InitOptions): void {
  const titles = hostTitles(hosts, 'and');
  for (const other of HOSTS.filter((host) => !hosts.includes(host))) {
    const flag = other.flags.find(({ name, isExclusive }) => isExclusive && consents[name]);
    if (flag) throw new InputError(`--${flag.name} is for --host ${other.name}. Leave it out for ${titles}.`);
  }
  for (const role of ROLE_NAMES) {
    const { model = DEFAULT, effort = DEFAULT } = roles[role];
    if (model !== DEFAULT && hosts.length > 1) {
      throw new InputError(`The kit is installed for ${titles}. Say with --host whose model ${model} is.`);
    }
    const lacking = hosts.find((host) => ![DEFAULT, ...host.roles.efforts].includes(effort));
    if (!lacking) continue;
    const known = lacking.roles.efforts.join(', ');
    throw new InputError(`${lacking.title} has no effort "${effort}". Give --${role}-effort one of: ${known}.`);
  }
}

function noHostWorks(problems: Finding[], isChoiceOpen: boolean): InputError {
  const others = isChoiceOpen ? HOSTS.filter((host) => host !== DEFAULT_HOST) : [];
  const hints = others.map(({ title, name }) => `For ${title}, add \`--host ${name}\`.`);
  return new InputError(lines(...problems.map(({ text }) => text), ...hints));
}

async function choose(project: Project, dist: string, hosts: HostSetup[], options: InitOptions, ask?: Questions) {
  const { roles, consents, resetProtocol } = options;
  let detected: FoundCheck[] | undefined;
  const detect = () => (detected ??= detectChecks(project.root, project.repo.root));
  const checks = options.checks?.map((run) => ({ run }));
  const choices: Choices = { hosts, checks, detect, resetProtocol, consents, roles };
  // Before any question, so that a refusal wastes no answers.
  const draft = planInstall(project, dist, choices);
  if (!ask) return { choices, draft, detected };
  if (detected) choices.checks = await ask.checks(detected);
  const hasModels = Object.values(roles).some(({ model, effort }) => model ?? effort);
  const [named] = project.installed && !options.host ? [] : hosts;
  if (named && !hasModels && !hostsIn(project).includes(named)) {
    choices.roles = (await ask.roles(named.roles.efforts)) ?? roles;
  }
  return { choices, draft, detected };
}

function protocolWarning(instructions: string): Finding[] {
  const section = findSection(instructions);
  if (!section || protocolState(instructions, section) !== 'edited-old') return [];
  const text = "Your edited protocol was kept, and this version's differs from the one you edited.";
  return [warn('protocol', text, 'Compare them with `init --reset-protocol --dry-run`.')];
}

async function ignoredWarning({ root }: Project, { committed }: HostSetup): Promise<Finding[]> {
  for (const name of committed) {
    const text = `Git ignores ${name}. The kit works here, but each clone and worktree needs its own \`init\`.`;
    if (await isIgnored(root, name)) return [warn('ignored', text)];
  }
  return [];
}

function nextStep(
  { root, cwd }: Project,
  reports: (InstallReport & { host: HostSetup })[],
  tried: Finding[],
): NextStep {
  const ready = reports.filter(({ findings }) => ![...findings, ...tried].some(isFailure));
  const way = relative(root, cwd);
  const isElsewhere = ready.every(({ host }) => host.startsInSubfolder) ? way.startsWith('..') : way !== '';
  const [only] = reports.length === 1 ? reports : [];
  const notes = ready.length > 0 ? ready.map(({ atFirstStart }) => atFirstStart) : [only?.withoutConsent];
  return {
    ready: ready.map(({ host }) => host),
    folder: isElsewhere ? relative(cwd, root) : '',
    notes: notes.filter((note) => note !== undefined),
    isConsentInVain: reports.some(({ isConsentInVain }) => isConsentInVain),
  };
}

/** Installs or upgrades the kit from `dist`. A dry run has no next step. */
export async function init(
  cwd: string,
  dist: string,
  options: InitOptions,
  user: InitUser,
): Promise<NextStep | undefined> {
  const { questions, askConsent } = user;
  let project = await placeFor(cwd, options.dir);
  const hosts = options.host ? [hostNamed(options.host)] : usualHosts(project);
  requireFitting(hosts, options);
  const { working, findings: programs } = await programsOf(hosts);
  const [first] = working;
  if (!first) throw noHostWorks(programs, !options.host && !project.installed);
  if (questions && !project.installed && !options.dir && project.root !== project.repo.root) {
    project = { ...project, root: await questions.folder(project, hosts) };
  }
  await requireWorkablePlace(project, hosts);

  const { choices, draft, detected } = await choose(project, dist, hosts, options, questions);
  let consents = options.consents;
  for (const host of working) {
    if (askConsent) consents = { ...consents, ...(await host.askConsent(project, consents, draft, askConsent)) };
  }
  const changes = questions || askConsent ? planInstall(project, dist, { ...choices, consents }) : draft;
  const instructions = changes.find(({ name }) => name === LAYOUT.instructions)?.next ?? readInstructions(project.root);

  const granted: Finding[] = [];
  if (!options.dryRun) await commitInstall({ project, changes, consents, found: (one) => granted.push(one) }, working);
  user.planned({ project, changes, instructions, detected });
  for (const { warning } of changes) if (warning) user.found(warning);
  if (options.dryRun) return undefined;

  const reports = await Promise.all(
    working.map(async (host) => ({ host, ...(await host.installReport(project, consents)) })),
  );
  const findings = [
    ...granted,
    ...programs.filter(({ status }) => status !== 'ok'),
    ...protocolWarning(instructions),
    ...(await Promise.all(hosts.map((host) => ignoredWarning(project, host)))).flat(),
    ...reports.flatMap((report) => report.findings),
  ];
  for (const finding of findings) user.found(finding);

  const hasNewChecks = detected !== undefined || options.checks !== undefined;
  const triesChecks = options.trial && (questions || hasNewChecks) && policyOf(instructions).checks.length > 0;
  const trial = { host: first, detected: detected?.map(({ run }) => run) ?? [], agrees: questions?.agrees };
  return nextStep(project, reports, triesChecks ? await tryChecks(project, trial, user) : []);
}
