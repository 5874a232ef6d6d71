// The roles of either host.
import type { HostName } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { type Change, look } from './changes.ts';
import * as claude from './claude/role-file.ts';
import * as codex from './codex/role-file.ts';
import { DEFAULT, ROLE_NAMES, type RoleName, type RoleSettings } from './codex/role-file.ts';
import { stampOf } from './stamp.ts';
import { withFrontMatterStyle } from './style.ts';

export const ROLE_FORMATS = { codex, claude };

export const roleFiles = (host: HostName): string[] => ROLE_NAMES.map(ROLE_FORMATS[host].roleFile);

export function roleChanges(project: Project, host: HostName, roles: Record<RoleName, RoleSettings>): Change[] {
  const { roleFile, settingsOf, withRole } = ROLE_FORMATS[host];
  const { executor, reviewer, retry } = roles;
  const change = (role: RoleName, settings: RoleSettings): Change => {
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
export function isUntouched(host: HostName, role: RoleName, text: string): boolean {
  return stampOf(text) === stampOf(ROLE_FORMATS[host].withRole(role, undefined, {}));
}

export { EFFORTS, MODEL_NAME } from './codex/role-file.ts';
