// Whether Claude Code would run the kit here, and confine its agents.

import { join, relative } from 'node:path';
import { readInstructions } from '../../config/policy.ts';
import { findSection } from '../../config/section.ts';
import { isIgnored } from '../../git/ignore-rules.ts';
import { programFolders, unguarded } from '../../hosts/claude/confinement.ts';
import type { CLAUDE_SETTINGS } from '../../hosts/claude/entries.ts';
import { whyHidden } from '../../hosts/claude/instructions.ts';
import { readLayers, setting } from '../../hosts/claude/settings.ts';
import { CLAUDE_LAYOUT, LAYOUT, ROLE } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { findProgram, shellFolders } from '../../system/search-path.ts';
import { advice } from '../../system/self.ts';
import { listAt, valueAt } from '../../system/table.ts';
import { clip, listSome } from '../../system/text.ts';
import { look } from '../changes.ts';
import { mainCheckout } from '../checkouts.ts';
import { type Finding, fail, isFailure, ok, orFailure, warn } from '../finding.ts';
import type { Consents, InstallReport } from '../host-setup.ts';
import { rolesFinding } from '../roles.ts';
import { isCurrent, type JsonFile, parseJson } from './json-entries.ts';
import { hasConfined, SERVERS, SETTINGS } from './json-files.ts';
import { CLAUDE_ROLES } from './role-file.ts';
import { type ClaudeView, claudeView, serverStatus } from './view.ts';

/** The user's own sandbox settings. `run` brings its own. */
const CONSENT_FINDING = 'claude-sandbox';

/** The questions that Claude Code has yet to ask. */
const TRUST_FINDING = 'claude-trust';

const RUN_INIT = `Run ${advice('init --host claude')}.`;

const SOURCES: Record<string, string> = {
  userSettings: 'your own Claude Code settings',
  projectSettings: CLAUDE_LAYOUT.settings,
  localSettings: CLAUDE_LAYOUT.local,
  policySettings: "your administrator's settings",
};

function originOf({ sources }: ClaudeView, ...path: string[]): string {
  const source = sources.findLast(({ settings }) => valueAt(settings, path) !== undefined)?.source ?? '';
  return SOURCES[source] ?? source;
}

const isWritten = (project: Project, file: JsonFile): boolean =>
  isCurrent(file, parseJson(look(project, file.name).text, file.name));

const errorsText = ({ root }: Project, errors: ClaudeView['errors']): string =>
  listSome(
    errors.map(({ file = '', path, message }) =>
      [file.replace(`${root}/`, ''), path, clip(message, 160)].filter(Boolean).join(': '),
    ),
    3,
  );

const errorsIn = ({ errors }: ClaudeView, name: string) => errors.filter(({ file }) => file?.endsWith(`/${name}`));

function hooksFinding(project: Project, view: ClaudeView): Finding {
  const id = 'claude-hooks';
  if (!isWritten(project, SETTINGS)) {
    const text = `The kit's entries in ${SETTINGS.name} are missing, edited or out of date.`;
    const isLinked = mainCheckout(project) !== project.repo.root;
    return fail(id, isLinked ? `${text} In a linked worktree, Claude Code reads the worktree's own.` : text, RUN_INIT);
  }
  if (Object.values(view.policy).includes(true)) {
    return fail(id, "Your administrator lets Claude Code run no project's hooks.", 'Ask them to allow those.');
  }
  if (!isCurrent(SETTINGS, view.sources.find(({ source }) => source === 'projectSettings')?.settings ?? {})) {
    const errors = errorsText(project, errorsIn(view, SETTINGS.name));
    const text = `Claude Code rejects ${SETTINGS.name}, and so runs none of its hooks. ${errors}`;
    return fail(id, text.trimEnd(), 'Fix that value. `claude doctor` lists them all.');
  }
  if (view.effective.disableAllHooks === true) {
    return fail(id, `Hooks are turned off in ${originOf(view, 'disableAllHooks')}.`, 'Remove `disableAllHooks`.');
  }
  return ok(id, "Claude Code loads the kit's hooks.");
}

const OFF_SWITCHES = {
  LH_DISABLE: /^1$/,
  CLAUDE_CODE_SIMPLE: /^(1|true|yes|on)$/i,
  CLAUDE_CODE_SAFE_MODE: /^(1|true|yes|on)$/i,
};

const FORK = 'CLAUDE_CODE_FORK_SUBAGENT' satisfies keyof typeof CLAUDE_SETTINGS.env;

function settingFindings(view: ClaudeView): Finding[] {
  const inSettings = (name: string) => valueAt(view.effective, ['env', name]);
  const remove = (name: string) =>
    inSettings(name) === undefined ? 'Unset it.' : `Remove it from ${originOf(view, 'env', name)}.`;
  const spawns = ['Agent', 'Task'].flatMap((tool) => [tool, ...Object.values(ROLE).map((role) => `${tool}(${role})`)]);
  const excluded = listAt(view.effective.sandbox, 'excludedCommands').map(String);
  const unconfined = `Once approved, ${listSome(excluded)} would run outside the sandbox, and could rewrite the record.`;
  return [
    ...(excluded.length > 0
      ? [warn('claude-settings', unconfined, 'For long runs, empty `sandbox.excludedCommands`.')]
      : []),
    ...Object.entries(OFF_SWITCHES)
      .filter(([name, on]) => on.test(String(inSettings(name) ?? process.env[name])))
      .map(([name]) => fail('claude-switch', `${name} is set, which turns every hook off.`, remove(name))),
    ...(String(inSettings(FORK) ?? '0') === '0'
      ? []
      : [fail('claude-subagents', `${FORK} sends every subagent to the background.`, remove(FORK))]),
    ...view.sources.flatMap(({ source, settings }) =>
      listAt(settings.permissions, 'deny')
        .filter((rule) => spawns.includes(String(rule)))
        .map((rule) =>
          fail(
            'claude-subagents',
            `The rule \`${rule}\` denies subagents.`,
            `Remove it from ${SOURCES[source] ?? source}.`,
          ),
        ),
    ),
  ];
}

const OWN_RULES = 'allowManagedPermissionRulesOnly';

const SANDBOX_VALUES = { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false };

function consentFinding(project: Project, view: ClaudeView): Finding {
  const open = unguarded({ root: project.root, commonDir: project.repo.commonDir });
  const [key] =
    Object.entries(SANDBOX_VALUES).find(([key, value]) => valueAt(view.effective, ['sandbox', key]) !== value) ?? [];
  if (!open && !key)
    return ok(CONSENT_FINDING, "Claude Code's sandbox is on, and agents cannot write the kit's files.");
  const imposed = key ? ['sandbox', key] : view.effective[OWN_RULES] === true && [OWN_RULES];
  if (imposed && originOf(view, ...imposed) === SOURCES.policySettings) {
    const text = `No round will start: your administrator has set \`${imposed.join('.')}\`.`;
    return fail(CONSENT_FINDING, text, 'Ask them to change it.');
  }
  const shared = join(mainCheckout(project), CLAUDE_LAYOUT.local);
  const winner = readLayers(project.root).find((layer) => setting([layer], `sandbox.${key}`) !== undefined);
  if (open && winner?.file === shared && mainCheckout(project) !== project.root) {
    return fail(CONSENT_FINDING, `No round will start: \`sandbox.${key}\` in ${shared} wins here.`, 'Remove it there.');
  }
  if (programFolders(project.root, shellFolders()).includes(project.root)) {
    const text = "No round will start: the PATH has the project's own folder, which no rule can close to agents.";
    return fail(CONSENT_FINDING, text, 'Take it off the PATH, where `.` or an empty entry stands for it too.');
  }
  if (open) {
    const fix = `Allow it with ${advice('init --host claude --sandbox')}, which changes your own ${CLAUDE_LAYOUT.local}.`;
    return fail(CONSENT_FINDING, `No round will start until agents are confined. ${open}`, fix);
  }
  const errors = errorsText(project, view.errors);
  const text = `Claude Code does not load \`sandbox.${key}\` as it is set here, so agents are not confined. ${errors}`;
  return fail(CONSENT_FINDING, text.trimEnd(), errors ? 'Fix that value.' : 'See `/sandbox` in Claude Code.');
}

function programFindings(): Finding[] {
  const packages = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {};
  return Object.entries(packages)
    .filter(([program]) => !findProgram(program))
    .map(([program, name]) =>
      fail(
        program,
        `Claude Code's sandbox needs \`${program}\`, which is not on the PATH.`,
        `Install your system's \`${name}\` package.`,
      ),
    );
}

async function serverFinding(project: Project): Promise<Finding> {
  const [id, loss] = ['claude-server', 'so there is no ledger and no early warning'];
  if (!isWritten(project, SERVERS)) {
    return warn(id, `The kit's hook server in ${SERVERS.name} is missing, edited or out of date, ${loss}.`, RUN_INIT);
  }
  const status = await serverStatus(project.root);
  if (status.startsWith('Connected')) return ok(id, "Claude Code starts the kit's hook server.");
  if (status.startsWith('Pending')) {
    const text = "Claude Code has not approved the kit's hook server, as in a folder that you do not trust yet.";
    return warn(TRUST_FINDING, text, 'Start `claude` here and accept its questions. It runs no hook before that.');
  }
  return warn(
    id,
    `The kit's hook server does not run, ${loss}. Claude Code says: ${status}`,
    'See `/mcp` in Claude Code.',
  );
}

function protocolFinding({ root }: Project): Finding {
  const [id, supplied] = ['claude-protocol', 'A hook gives the manager the protocol at the start of each session.'];
  if (!findSection(readInstructions(root))) {
    return warn(id, `${LAYOUT.instructions} has no section of the kit's. ${supplied}`, RUN_INIT);
  }
  const why = whyHidden(root);
  return ok(id, why ? `${why}. ${supplied}` : `Claude Code shows the protocol in ${LAYOUT.instructions}.`);
}

async function viewFindings(project: Project): Promise<Finding[]> {
  // A file that is no JSON is one finding, not one for each setting in it.
  readLayers(project.root);
  const view = await claudeView(project.root);
  const found = [
    ...(await orFailure('claude-hooks', () => hooksFinding(project, view))),
    ...settingFindings(view),
    consentFinding(project, view),
  ];
  const untold = view.errors.filter((error) => !found.some(({ text }) => text.includes(errorsText(project, [error]))));
  if (untold.length === 0) return found;
  const text = `Claude Code passes over invalid settings, or their whole file: ${errorsText(project, untold)}`;
  return [...found, warn('claude-settings', text, '`claude doctor` lists them all.')];
}

/** For a Claude Code that starts in the project's own folder. */
async function sessionFindings(project: Project): Promise<Finding[]> {
  const all = await Promise.all([
    orFailure('claude-hooks', () => viewFindings(project)),
    programFindings(),
    orFailure('claude-server', () => serverFinding(project)),
    orFailure('claude-protocol', () => protocolFinding(project)),
  ]);
  return all.flat();
}

function folderFindings({ root, cwd }: Project): Finding[] {
  if (cwd === root) return [];
  const text = `Started in this subfolder, Claude Code would not load ${join(relative(cwd, root), SETTINGS.name)}, and so no hook.`;
  return [fail('claude-folder', text, `Start \`claude\` in ${root}.`)];
}

export async function examine(project: Project, canRun: boolean): Promise<Finding[]> {
  return [
    ...folderFindings(project),
    ...(await orFailure('claude-roles', () => rolesFinding(project, CLAUDE_ROLES, 'claude-roles', RUN_INIT))),
    ...(canRun ? await sessionFindings(project) : []),
  ];
}

async function sharedSettingsWarning(project: Project): Promise<Finding[]> {
  if (!hasConfined(project) || (await isIgnored(project.root, CLAUDE_LAYOUT.local))) return [];
  return [warn('local', `Git holds ${CLAUDE_LAYOUT.local}, so a commit would give your sandbox settings to everyone.`)];
}

export async function installReport(project: Project, { sandbox }: Consents): Promise<InstallReport> {
  const all = await sessionFindings(project);
  const isTold = ({ id, status }: Finding) =>
    status === 'ok' ? ['claude-hooks', CONSENT_FINDING].includes(id) : id !== TRUST_FINDING;
  return {
    findings: [...(await sharedSettingsWarning(project)), ...all.filter(isTold)],
    isConsentInVain: sandbox === true && all.some((finding) => finding.id === CONSENT_FINDING && isFailure(finding)),
    atFirstStart: all.some(({ id }) => id === TRUST_FINDING)
      ? 'Say yes when Claude Code asks whether you trust the folder: it runs no hook before that.'
      : undefined,
  };
}
