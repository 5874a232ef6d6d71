// What `init --loopback` adds to `.codex/config.toml`. Like the hook entries, it is known by what it is.

import type { Span } from '../../config/section.ts';
import { hasOurProxy, LOOPBACK_PROFILE, selectsLoopback } from '../../hosts/codex/session-loopback.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { InputError } from '../../system/errors.ts';
import type { Table } from '../../system/table.ts';
import { canonical, isTable } from '../../system/table.ts';
import { appendBlock, cutBlock, replaceSpan } from '../splice.ts';
import { pathOf, runsOf, statementsOf, withKey } from '../toml.ts';
import { parseConfig } from './config-file.ts';

const KEY = 'default_permissions';
const COMMENT = '# lh-codex-kit:loopback (`init --no-loopback` removes these two tables and `default_permissions`)';
/** Without `allow_local_binding`, Codex sends a command's requests for its own server to the proxy, which refuses them. */
const BLOCK = `${COMMENT}
[permissions.${LOOPBACK_PROFILE}]
extends = ":workspace"
network = { enabled = true, allow_local_binding = true }

[features.network_proxy]
enabled = true
`;

/** All in a config that is not the loopback's. */
function theirs({ [KEY]: _, permissions, features, ...rest }: Table): string {
  const without = (table: unknown, key: string) => ({ ...(isTable(table) ? table : {}), [key]: undefined });
  return canonical([rest, without(permissions, LOOPBACK_PROFILE), without(features, 'network_proxy')]);
}

/** The edit, if it parses, does its job and leaves all else as it was. */
function checked(before: Table, edit: () => string | undefined, done: (after: Table) => boolean) {
  try {
    const text = edit();
    const after = parseConfig(text);
    return theirs(after) === theirs(before) && done(after) ? { text } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

const hasTopKeys = (text: string): boolean =>
  statementsOf(text).find(({ kind }) => kind === 'pair' || kind === 'header')?.kind === 'pair';

/** A key that becomes the file's only one goes first, and linters want a blank line between it and a table. */
function withGap(text: string): string {
  const start = statementsOf(text)[0]?.start ?? 0;
  return hasTopKeys(text) ? text : replaceSpan(text, { start, end: start }, '\n');
}

const withoutGap = (text: string): string => (hasTopKeys(text) ? text : text.replace(/^(\ufeff?)\r?\n/, '$1'));

export function withLoopback(text: string): string {
  const config = parseConfig(text);
  if (selectsLoopback(config)) return text;
  const edit = () => appendBlock(withKey(withGap(text), KEY, LOOPBACK_PROFILE), BLOCK);
  const edited = checked(config, edit, (after) => selectsLoopback(after) && hasOurProxy(after))?.text;
  if (edited) return edited;
  throw new InputError(
    `${LAYOUT.config} sets \`features\` or \`permissions\` with \`=\`, and TOML lets nothing be added to such a value. ` +
      'Rewrite it with a [header], then try again.',
  );
}

/** The runs of lines that are the loopback's. A proxy table that the user has changed is theirs. */
function ourSpans(text: string, config: Table): Span[] {
  let inOurTable = false;
  return runsOf(text, (statement) => {
    if (statement.kind === 'header') {
      const table = pathOf(statement).slice(0, 2).join('.');
      inOurTable =
        table === `permissions.${LOOPBACK_PROFILE}` || (table === 'features.network_proxy' && hasOurProxy(config));
    }
    return statement.kind === 'comment' ? statement.text === COMMENT : inOurTable;
  });
}

/** Once the user has selected a profile of their own, the tables stay: without the proxy, its network could be open. */
export function withoutLoopback(text: string): string {
  const config = parseConfig(text);
  if (!selectsLoopback(config)) return text;
  const edit = () => {
    const cut = ourSpans(text, config).reduceRight((rest, span) => cutBlock(rest, span) ?? '', text);
    return withoutGap(withKey(cut, KEY, undefined));
  };
  const isGone = ({ permissions }: Table) => !(isTable(permissions) && LOOPBACK_PROFILE in permissions);
  const edited = checked(config, edit, isGone)?.text;
  if (edited !== undefined) return edited;
  throw new InputError(
    `${LAYOUT.config} has the profile ${LOOPBACK_PROFILE} in a form that the kit does not edit. ` +
      `Delete it, \`${KEY}\` and \`features.network_proxy\`, then try again.`,
  );
}
