// The role files in `.codex/agents`. They are edited key by key, so that the user's own keys and comments stay.
import { ROLE_TEXT } from '../../../templates/roles.ts';
import { ROLE, roleFileOf } from '../../hosts/layout.ts';
import { InputError } from '../../system/errors.ts';
import { parseToml } from '../../system/toml.ts';
import { DEFAULT, EFFORTS, header, type RoleFormat, type RoleName, type RoleSettings } from '../roles.ts';
import { digestOf } from '../stamp.ts';
import { withKey } from '../toml.ts';

export const roleFile = (role: RoleName): string => roleFileOf('codex', role);

const HEADER = /^(\ufeff?)# lh-codex-kit role (\w+)[^\r\n]*/;

export function settingsOf(role: RoleName, text: string | undefined): RoleSettings {
  const { model, model_reasoning_effort: effort } = parseToml(text ?? '', roleFile(role));
  return { model: model === undefined ? model : String(model), effort: effort === undefined ? effort : String(effort) };
}

export function withRole(role: RoleName, file: string | undefined, { model, effort }: RoleSettings): string {
  let text = file ?? `${header(digestOf(''))}\nname = "${ROLE[role]}"\ndescription = ""\ndeveloper_instructions = ""\n`;
  const now = parseToml(text, roleFile(role));
  if (now.name !== ROLE[role]) {
    throw new InputError(`${roleFile(role)} must have \`name = "${ROLE[role]}"\`. Fix it, or delete the file.`);
  }
  if (HEADER.exec(text)?.[2] === digestOf(`${now.description}${now.developer_instructions}`)) {
    const { description, instructions } = ROLE_TEXT[role];
    const stamp = digestOf(description + instructions);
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

export const CODEX_ROLES: RoleFormat = { efforts: EFFORTS, roleFile, settingsOf, withRole };
