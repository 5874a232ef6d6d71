// The subagents' roles, in the files of any host.
import { ROLE } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { type FileEdit, look } from './changes.ts';
import { type Finding, fail, ok, warn } from './finding.ts';
import { digestOf } from './stamp.ts';
import { withFrontMatterStyle } from './style.ts';

export type RoleName = keyof typeof ROLE;
export const ROLE_NAMES = Object.keys(ROLE) as RoleName[];

/** A setting that is left out stays as it is. `DEFAULT` removes it, so that the session's own applies. */
export interface RoleSettings {
  model?: string;
  effort?: string;
}
export type SettingsByRole = Record<RoleName, RoleSettings>;

export const DEFAULT = 'default';

export const MODEL_NAME = /^\w[\w.:/@+-]*(\[\w+\])?$/;
/** Every effort that some host knows. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max', 'ultra', 'persistent', 'minimal', 'none'];

/** The comment by which an upgrade tells the kit's words from the user's. */
export const header = (stamp: string): string => `# lh-codex-kit role ${stamp}. Your edits survive upgrades.`;

/** How a host keeps its roles. */
export interface RoleFormat {
  efforts: string[];
  roleFile(role: RoleName): string;
  settingsOf(role: RoleName, text: string | undefined): RoleSettings;
  /** The role's file with these settings, and with this version's words unless the user has changed them. */
  withRole(role: RoleName, file: string | undefined, settings: RoleSettings): string;
}

export const roleFiles = ({ roleFile }: RoleFormat): string[] => ROLE_NAMES.map(roleFile);

export function roleChanges(
  project: Project,
  { roleFile, settingsOf, withRole }: RoleFormat,
  roles: SettingsByRole,
): FileEdit[] {
  const { executor, reviewer, retry } = roles;
  const change = (role: RoleName, settings: RoleSettings): FileEdit => {
    const found = look(project, roleFile(role));
    const next = withRole(role, found.text, settings);
    return { ...found, next: found.text === undefined ? withFrontMatterStyle(project, next) : next };
  };
  const first = change('executor', executor);
  const found = look(project, roleFile('retry'));
  const asked = Object.values(retry).some((value) => value !== undefined && value !== DEFAULT);
  const wanted = asked || (found.text !== undefined && retry.model !== DEFAULT);
  // A new retry role differs from the executor only in what was asked for.
  const base = found.text === undefined ? settingsOf('executor', first.next) : {};
  const settings = { model: retry.model ?? base.model, effort: retry.effort ?? base.effort };
  return [first, wanted ? change('retry', settings) : { ...found, next: undefined }, change('reviewer', reviewer)];
}

/** Whether the file holds nothing that a plain `init` would not write again. */
export function isUntouched({ withRole }: RoleFormat, role: RoleName, text: string): boolean {
  return digestOf(text) === digestOf(withRole(role, undefined, {}));
}

export function rolesFinding(project: Project, format: RoleFormat, id: string, fix: string): Finding {
  const { roleFile, settingsOf, withRole } = format;
  const described: string[] = [];
  for (const role of ROLE_NAMES) {
    const { name, text } = look(project, roleFile(role));
    if (text === undefined && role === 'retry') continue;
    if (text === undefined) return fail(id, `${name} is missing.`, fix);
    if (withRole(role, text, {}) !== text) return warn(id, `${name} is out of date.`, fix);
    const settings = Object.values(settingsOf(role, text)).filter(Boolean).join(', ');
    described.push(settings ? `${ROLE[role]} (${settings})` : ROLE[role]);
  }
  return ok(id, `Roles: ${described.join(', ')}.`);
}
