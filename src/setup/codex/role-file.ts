// The role files in `.codex/agents`. They are edited key by key, so that the user's own keys and comments stay.
import { ROLE_TEXT } from '../../../templates/roles.ts';
import { ROLE, roleFileOf } from '../../hosts/layout.ts';
import { InputError } from '../../system/errors.ts';
import { stampOf } from '../stamp.ts';
import { parseToml, withKey } from '../toml.ts';

export type RoleName = keyof typeof ROLE;
export const ROLE_NAMES = Object.keys(ROLE) as RoleName[];

/** A setting that is left out stays as it is. `DEFAULT` removes it, so that the session's own applies. */
export interface RoleSettings {
  model?: string;
  effort?: string;
}
export const DEFAULT = 'default';

export const MODEL_NAME = /^\w[\w.:/@+-]*(\[\w+\])?$/;
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max', 'ultra', 'persistent', 'minimal', 'none'];

export const roleFile = (role: RoleName): string => roleFileOf('codex', role);

const HEADER = /^(\ufeff?)# lh-codex-kit role (\w+)[^\r\n]*/;
export const header = (stamp: string): string => `# lh-codex-kit role ${stamp}. Your edits survive upgrades.`;

export function settingsOf(role: RoleName, text: string | undefined): RoleSettings {
  const { model, model_reasoning_effort: effort } = parseToml(text ?? '', roleFile(role));
  return { model: model === undefined ? model : String(model), effort: effort === undefined ? effort : String(effort) };
}

/** The role's file with these settings, and with this version's words unless the user has changed them. */
export function withRole(role: RoleName, file: string | undefined, { model, effort }: RoleSettings): string {
  let text = file ?? `${header(stampOf(''))}\nname = "${ROLE[role]}"\ndescription = ""\ndeveloper_instructions = ""\n`;
  const now = parseToml(text, roleFile(role));
  if (now.name !== ROLE[role]) {
    throw new InputError(`${roleFile(role)} must have \`name = "${ROLE[role]}"\`. Fix it, or delete the file.`);
  }
  if (HEADER.exec(text)?.[2] === stampOf(`${now.description}${now.developer_instructions}`)) {
    const { description, instructions } = ROLE_TEXT[role];
    const stamp = stampOf(description + instructions);
    if (!text.includes(stamp)) {
      text = withKey(withKey(text, 'description', description), 'developer_instructions', instructions);
      text = text.replace(HEADER, `$1${header(stamp)}`);
    }
  }
  for (const [key, value] of Object.entries({ model, model_reasoning_effort: effort })) {
    if (value !== undefined) text = withKey(text, key, value === DEFAULT ? undefined : value);
  }
  return text;
}
