import * as clack from '@clack/prompts';
import { type Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { readInstructions } from '../config/policy.ts';
import { unguarded } from '../hosts/claude/confinement.ts';
import { projectTrust } from '../hosts/codex/trust.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import type { Change } from '../setup/changes.ts';
import { CONSENT_FINDING, claudeFindings, TRUST_FINDING } from '../setup/claude/findings.ts';
import { codexFindings } from '../setup/codex/findings.ts';
import { WRITTEN } from '../setup/codex/handlers.ts';
import { DEFAULT, EFFORTS, MODEL_NAME, ROLE_NAMES, type RoleName } from '../setup/codex/role-file.ts';
import { commitFiles, commitInstall, mayGrantTrust, ownHooks, viewOf } from '../setup/codex/trust.ts';
import { earlierEntries } from '../setup/doctor/files.ts';
import { modelFindings } from '../setup/doctor/models.ts';
import { hostFindings } from '../setup/doctor/programs.ts';
import { attempt, type Finding, isFailure, warn } from '../setup/finding.ts';
import { hostsIn, hostTitles, programsOf } from '../setup/hosts.ts';
import { type Choices, planInstall } from '../setup/install.ts';
import { placeFor, requireWorkablePlace, trustFolders, usualHosts } from '../setup/place.ts';
import { ROLE_FORMATS } from '../setup/roles.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { DIST } from '../system/self.ts';
import { indent, lines, oneLine } from '../system/text.ts';
import { detectChecks, type FoundCheck } from '../toolchains/detect.ts';
import { askChecks, askFolder, askRoles, askSandbox, askTrust, trustAlsoEnables } from './init-questions.ts';
import { checksReport, fileNotes, nextStep } from './init-report.ts';
import { LOOPBACK_GIVEN, tryChecks } from './init-trial.ts';
import { changeDiff, changeList, findingText, hasTerminal, hostOption } from './setup-output.ts';
import { EXIT, print } from './terminal.ts';

type Options = Partial<Record<`${RoleName}${'Model' | 'Effort'}`, string>> & {
  host?: HostName;
  yes?: boolean;
  trust?: boolean;
  check?: string[];
  dir?: string;
  dryRun?: boolean;
  resetProtocol?: boolean;
  loopback?: boolean;
  sandbox?: boolean;
  trial: boolean;
};

interface Plan {
  choices: Choices;
  /** The checks that were detected, if there was no policy yet. */
  found?: FoundCheck[];
}

/** Refuses an option that would have no effect on these hosts, or the wrong one. */
function requireFitting(hosts: HostName[], options: Options): void {
  if (options.loopback && !hosts.includes('codex')) {
    throw new InputError("--loopback changes Codex's sandbox alone. Leave it out for Claude Code.");
  }
  if (options.sandbox && !hosts.includes('claude')) {
    throw new InputError('--sandbox is for --host claude. Codex confines its sessions without it.');
  }
  for (const role of ROLE_NAMES) {
    const [model = DEFAULT, effort = DEFAULT] = [options[`${role}Model`], options[`${role}Effort`]];
    if (model !== DEFAULT && hosts.length > 1) {
      throw new InputError(
        `The kit is installed for ${hostTitles(hosts, 'and')}. Say with --host whose model ${model} is.`,
      );
    }
    const lacking = hosts.find((host) => ![DEFAULT, ...ROLE_FORMATS[host].EFFORTS].includes(effort));
    if (!lacking) continue;
    const known = ROLE_FORMATS[lacking].EFFORTS.join(', ');
    throw new InputError(
      `${hostTitles([lacking], 'and')} has no effort "${effort}". Give --${role}-effort one of: ${known}.`,
    );
  }
}

async function plan(project: Project, hosts: HostName[], options: Options, asks: boolean): Promise<Plan> {
  let found: FoundCheck[] | undefined;
  const settings = (role: RoleName) => ({ model: options[`${role}Model`], effort: options[`${role}Effort`] });
  const choices: Choices = {
    hosts,
    checks: options.check?.map((run) => ({ run })),
    detect: () => (found ??= detectChecks(project.root, project.repo.root)),
    resetProtocol: options.resetProtocol,
    loopback: options.loopback,
    sandbox: options.sandbox,
    roles: { executor: settings('executor'), retry: settings('retry'), reviewer: settings('reviewer') },
  };
  // Before any question, so that a refusal wastes no answers.
  planInstall(project, DIST, choices);
  if (!asks) return { choices, found };
  if (found) choices.checks = await askChecks(found);
  const chosen = Object.values(choices.roles).some(({ model, effort }) => model ?? effort);
  const added = project.installed ? options.host : hosts[0];
  if (added && !chosen && !hostsIn(project).includes(added)) choices.roles = (await askRoles(added)) ?? choices.roles;
  return { choices, found };
}

async function wantsTrust(project: Project, changes: Change[]): Promise<boolean> {
  const view = await viewOf(project);
  const decision = projectTrust(view.config, trustFolders(project));
  const trusted = ownHooks(project, view).filter(({ trustStatus }) => trustStatus === 'trusted');
  const settled = trusted.length === WRITTEN.length && !changes.some(({ name }) => name === LAYOUT.config);
  return !settled && decision?.trusted !== false && askTrust(project, !decision);
}

/** A no changes nothing: what the user gave earlier stays. */
async function wantsSandbox({ root, repo }: Project): Promise<true | undefined> {
  return (unguarded({ root, commonDir: repo.commonDir }) && (await askSandbox())) || undefined;
}

async function commitForCodex(project: Project, changes: Change[], trust: boolean) {
  const { view, opened } = await commitInstall(project, changes, trust);
  const findings = [
    ...[earlierEntries(project) ?? []].flat(),
    ...codexFindings(project, view),
    ...(await attempt('models', () => modelFindings(project, view))),
  ];
  return { opened, findings };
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
  const hosts = options.host ? [options.host] : usualHosts(project);
  requireFitting(hosts, options);
  const programs = await programsOf(hosts);
  const working = programs.filter(({ version }) => version).map(({ host }) => host);
  if (working.length === 0) {
    const other = !options.host && !project.installed && 'For Claude Code, add `--host claude`.';
    throw new InputError(lines(...programs.map(({ problem }) => problem), other));
  }
  const [inCodex, inClaude] = [working.includes('codex'), working.includes('claude')];
  if (framed) clack.intro(manifest.name);
  if (asks && !project.installed && !options.dir && project.root !== project.repo.root) {
    project = { ...project, root: await askFolder(project, hosts) };
  }
  await requireWorkablePlace(project, hosts);
  const { choices, found: detected } = await plan(project, hosts, options, asks);
  const changesFor = (keepsEntries: boolean) => planInstall(project, DIST, { ...choices, keepsEntries });
  const asksTrust = framed && options.trust === undefined;
  const trust = inCodex && (asksTrust ? await wantsTrust(project, changesFor(false)) : options.trust === true);
  if (framed && inClaude) choices.sandbox ??= await wantsSandbox(project);
  // New entries that Codex does not trust would turn the kit off.
  const changes = changesFor(!(trust && (await mayGrantTrust(project))));
  const found = detected ?? [];
  const markdown = changes.find(({ name }) => name === LAYOUT.instructions)?.next ?? readInstructions(project.root);
  if (options.dryRun) {
    const listed = changes.length > 0 ? [changeDiff(changes), indent(changeList(changes))] : [headline(project, [])];
    return print([...listed, checksReport(markdown, found), 'A dry run: nothing was changed.'].join('\n\n'));
  }
  const codex = inCodex ? await commitForCodex(project, changes, trust) : undefined;
  if (!codex) await commitFiles(project, changes);

  const say = (status: 'ok' | 'warn' | 'fail', text: string) =>
    framed ? clack.log[({ ok: 'success', warn: 'warn', fail: 'error' } as const)[status]](text) : print(`${text}\n`);
  const findings = [
    ...hostFindings(programs),
    ...(await fileNotes(project, hosts, markdown)),
    ...(codex?.findings ?? []),
    ...(inClaude ? await claudeFindings(project) : []),
  ];
  say('ok', headline(project, changes));
  const checks = checksReport(markdown, found);
  say('ok', checks);
  if (codex?.opened && options.trust) say('ok', `This project is now trusted. ${trustAlsoEnables(project)}`);
  for (const finding of findings) {
    // The next step tells of Claude Code's question.
    const isTold =
      finding.status === 'ok' ? /^(hooks|claude-hooks|claude-sandbox)$/.test(finding.id) : finding.id !== TRUST_FINDING;
    if (isTold) say(finding.status, findingText(finding));
  }
  if (options.loopback) say('ok', LOOPBACK_GIVEN.text);
  const hasNewChecks = detected !== undefined || options.check !== undefined;
  if (options.trial && (asks || hasNewChecks) && !checks.startsWith('No')) {
    const show = (finding: Finding) => say(finding.status, findingText(finding));
    const starting = (what: string) => (framed ? clack.log.step : print)(`${what}…`);
    const chosen = found.map(({ run }) => run);
    const choices = { asks, inCodex, offersLoopback: options.loopback === undefined, chosen, starting, show };
    // The kit is installed by now, so nothing that goes wrong here may end `init` as if it were not.
    const tried = await tryChecks(project, choices).catch((error) => {
      show(warn('check', `The checks could not be tried: ${messageOf(error)}`));
      return [];
    });
    findings.push(...tried);
  }
  const next = nextStep(project, working, findings);
  if (framed) clack.outro(next.replaceAll('\n', '\n   '));
  else print(next);
  const granted = [...(trust ? ['project', 'hooks'] : []), ...(choices.sandbox ? [CONSENT_FINDING] : [])];
  if (findings.some((finding) => isFailure(finding) && granted.includes(finding.id))) process.exitCode = EXIT.failed;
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

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .description('install the kit in this repository, or upgrade it')
    .addOption(hostOption('the program to install it for (default: those that have it, or else codex)'))
    .option('-y, --yes', 'answer every question except those about trust and the sandbox')
    .option('--trust', "trust the kit's own hooks in Codex, and the project, which enables all of its Codex config")
    .option('--no-trust', 'trust nothing, and do not ask')
    .option('--sandbox', "turn on Claude Code's sandbox in your own settings for this project, which rounds need")
    .option('--no-sandbox', 'take that away again, and do not ask')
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
