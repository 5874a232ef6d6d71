// The role files in `.claude/agents`. Their front matter is edited key by key, so that the user's own keys stay.
import { isMap, parseDocument, stringify } from 'yaml';
import { executorInstructions, ROLE_TEXT } from '../../../templates/roles.ts';
import { EFFORTS } from '../../hosts/claude/settings.ts';
import { ROLE, roleFileOf } from '../../hosts/layout.ts';
import { InputError } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { DEFAULT, header, type RoleFormat, type RoleName, type RoleSettings } from '../roles.ts';
import { replaceSpan } from '../splice.ts';
import { digestOf } from '../stamp.ts';
import { UNCHECKED } from '../style.ts';

/** Started in either way, Claude Code loads no hook, and says nothing of it. */
const EXECUTOR = executorInstructions(', as when Claude Code is started in a subfolder of the project or with --bare');

/** The descriptions fit in 80 columns with their key, so that no formatter wraps them. */
export const CLAUDE_ROLE_TEXT = {
  executor: {
    description: 'Does one round. Spawn it only after writing .lh-state/next.yaml.',
    instructions: EXECUTOR,
  },
  retry: {
    description: 'Hooks use it after a failed round. Never ask for it yourself.',
    instructions: EXECUTOR,
  },
  reviewer: { ...ROLE_TEXT.reviewer, description: 'Reviews a run. Spawn it only when an `[lh]` message asks you to.' },
};

/** Each starts another agent, now or later, or moves the work to another tree. With no spaces, no formatter wraps it. */
const DISALLOWED = 'Agent,Workflow,SendMessage,CronCreate,EnterWorktree,ExitWorktree';

const roleFile = (role: RoleName): string => roleFileOf('claude', role);

const FRONT_MATTER = /^(\ufeff?---[ \t]*\r?\n)(.*?\n)---[ \t]*(?:\r?\n|$)/s;
const HEADER = /^# lh-codex-kit role (\w+)[^\r\n]*/m;

function partsOf(role: RoleName, text: string) {
  const [whole = '', opening = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const document = parseDocument(yaml);
  const [error] = document.errors;
  if (error || !isMap(document.contents) || document.contents.flow || document.get('name') !== ROLE[role]) {
    const cause = error ? ` (${clip(oneLine(error.message.split('\n')[0] ?? ''), 160)})` : '';
    throw new InputError(
      `${roleFile(role)} must start with YAML between two \`---\` lines that has \`name: ${ROLE[role]}\`${cause}. ` +
        'Fix it, or delete the file.',
    );
  }
  const keys: Record<string, unknown> = document.toJS();
  return { keys, pairs: document.contents.items, yaml, yamlAt: opening.length, bodyAt: whole.length };
}

/** Sets or, with no value, removes a key. */
function withKey(role: RoleName, text: string, key: string, value: string | undefined): string {
  const { keys, pairs, yaml, yamlAt } = partsOf(role, text);
  if (keys[key] === value) return text;
  const pair = pairs.find((one) => String(one.key) === key);
  const valueEnd = pair && yaml.slice(0, (pair.value ?? pair.key).range[1]).trimEnd().length;
  const [start, end] = pair ? [pair.key.range[0], yaml.indexOf('\n', valueEnd) + 1] : [yaml.length, yaml.length];
  const line = value === undefined ? '' : stringify({ [key]: value }, { lineWidth: 0 });
  return replaceSpan(text, { start: yamlAt + start, end: yamlAt + end }, line);
}

export function settingsOf(role: RoleName, text: string | undefined): RoleSettings {
  const { model, effort } = text === undefined ? ({} as RoleSettings) : partsOf(role, text).keys;
  return { model: model ? String(model) : undefined, effort: effort ? String(effort) : undefined };
}

export function withRole(role: RoleName, file: string | undefined, { model, effort }: RoleSettings): string {
  let text = file ?? `---\nname: ${ROLE[role]}\n\n${header(digestOf(''))}\n\n---\n`;
  const { keys, bodyAt } = partsOf(role, text);
  const { description } = CLAUDE_ROLE_TEXT[role];
  const instructions = `${UNCHECKED.start}\n${CLAUDE_ROLE_TEXT[role].instructions}\n\n${UNCHECKED.end}`;
  const [written, stamp] = [HEADER.exec(text)?.[1], digestOf(description + DISALLOWED + instructions)];
  const words = [keys.description, keys.disallowedTools, text.slice(bodyAt)].join('');
  if (written !== stamp && written === digestOf(words)) {
    text = replaceSpan(text, { start: bodyAt, end: text.length }, `\n${instructions}`).replace(HEADER, header(stamp));
    text = withKey(role, withKey(role, text, 'description', description), 'disallowedTools', DISALLOWED);
  }
  for (const [key, value] of Object.entries({ model, effort })) {
    if (value !== undefined) text = withKey(role, text, key, value === DEFAULT ? undefined : value);
  }
  return text;
}

export const CLAUDE_ROLES: RoleFormat = { efforts: EFFORTS, roleFile, settingsOf, withRole };
