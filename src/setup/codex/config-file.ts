// The kit's entries in `.codex/config.toml`. They are known by what they are: other tools drop and move comments.
import { stringify } from 'smol-toml';
import type { Span } from '../../config/section.ts';
import { CONFIG_ENTRIES } from '../../hosts/codex/entries.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { InputError } from '../../system/errors.ts';
import type { Table } from '../../system/table.ts';
import { canonical, isTable, listAt } from '../../system/table.ts';
import { parseToml } from '../../system/toml.ts';
import { appendBlock, cutBlock, replaceSpan } from '../splice.ts';
import { pathOf, runsOf, type Statement } from '../toml.ts';
import { handlersOf, isOurs, WRITTEN } from './handlers.ts';

const FILE = LAYOUT.config;
const MARKER = /^#\s*lh-codex-kit:(begin|end)\b/;

/** As the formatters and linters of TOML want it: a blank line before each table, and an array's items on their own lines. */
function blockWith(indent: string): string {
  const listed = (line: string, key: string) => {
    const items = (parseToml(line, FILE)[key] as string[]).map((item) => `${indent}${JSON.stringify(item)},\n`);
    return `${key} = [\n${items.join('')}]`;
  };
  const entries = stringify(CONFIG_ENTRIES)
    .replace(/\]\]\n\[/g, ']]\n\n[')
    .replace(/^(\w+) = \[.*/gm, listed);
  return `# lh-codex-kit:begin (\`init\` rewrites this block; put top-level keys above it)
${entries.trim()}
# lh-codex-kit:end
`;
}

export const parseConfig = (text: string | undefined): Table => parseToml(text ?? '', FILE);

const serverIn = ({ mcp_servers: servers }: Table): unknown => (isTable(servers) ? servers[SERVER.name] : undefined);

const isOurGroup = (group: unknown): boolean =>
  listAt(group, 'hooks').length > 0 && listAt(group, 'hooks').every(isOurs);

/** Whether the config has each of the kit's hooks once and no other of the kit's, and the server of `entries`. */
export function hasCurrentEntries(config: Table, entries = CONFIG_ENTRIES): boolean {
  const ours = handlersOf(config).flatMap(({ identity, ours }) => (ours ? [identity] : []));
  return canonical([ours.sort(), serverIn(config)]) === canonical([WRITTEN.toSorted(), serverIn(entries)]);
}

export function hasEntries(config: Table): boolean {
  return serverIn(config) !== undefined || handlersOf(config).some(({ ours }) => ours);
}

/** All in a config that is not the kit's. */
function theirs({ hooks = {}, mcp_servers: servers = {}, ...rest }: Table): string {
  const events = Object.entries(hooks as Table).flatMap(([event, groups]) => {
    if (!Array.isArray(groups)) return [[event, groups]];
    const kept = groups
      .filter((group) => !isOurGroup(group))
      .map((group) => ({ ...group, hooks: listAt(group, 'hooks').filter((handler) => !isOurs(handler)) }));
    return kept.length > 0 ? [[event, kept]] : [];
  });
  return canonical([rest, Object.fromEntries(events), { ...(servers as Table), [SERVER.name]: undefined }]);
}

/** Tells, for each table header in the file's order, whether that table is the kit's. */
function headerJudge(config: Table): (header: Statement) => boolean {
  const reached = new Map<string, { group: number; handler: number }>();
  return (header) => {
    const [top, name = '', part, ...deeper] = pathOf(header);
    if (top === 'mcp_servers') return name === SERVER.name;
    if (top !== 'hooks') return false;
    const at = reached.get(name) ?? { group: -1, handler: -1 };
    reached.set(name, at);
    if (part === undefined) Object.assign(at, { group: at.group + 1, handler: -1 });
    else if (part === 'hooks' && deeper.length === 0) at.handler++;
    const group = listAt(config.hooks, name)[at.group];
    return isOurGroup(group) || (part === 'hooks' && isOurs(listAt(group, 'hooks')[at.handler]));
  };
}

/** The runs of lines that are the kit's. Anyone else's comment stays, even inside one of our tables. */
function ourSpans(text: string, config: Table): Span[] {
  const isOurHeader = headerJudge(config);
  let [inOurTable, pastEnd] = [false, false];
  return runsOf(text, (statement) => {
    const { kind, start } = statement;
    const marker = MARKER.exec(statement.text)?.[1];
    if (kind === 'header') inOurTable = isOurHeader(statement);
    if (kind === 'header' || marker) pastEnd = marker === 'end';
    if (kind === 'pair' && inOurTable && pastEnd) {
      throw new InputError(
        `${FILE}, line ${text.slice(0, start).split('\n').length}: \`${pathOf(statement)[0]}\` comes after the kit's block ` +
          "with no [table] of its own, so TOML makes it part of the kit's last hook. Move it above the block.",
      );
    }
    return kind === 'comment' ? marker !== undefined : inOurTable;
  });
}

const cutAll = (text: string, spans: Span[]): string | undefined =>
  spans.reduceRight<string | undefined>((rest, span) => cutBlock(rest ?? '', span), text);

/** Whether an edit parses, has kept all that is not ours, and has done its job. */
function isSound(edited: string | undefined, before: Table, done: (config: Table) => boolean): boolean {
  try {
    const after = parseConfig(edited);
    return theirs(after) === theirs(before) && done(after);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export function withoutEntries(text: string): string | undefined {
  const config = parseConfig(text);
  const edited = cutAll(text, ourSpans(text, config));
  if (isSound(edited, config, (after) => !hasEntries(after))) return edited;
  throw new InputError(
    `${FILE} has the kit's entries in inline tables, which it does not edit. ` +
      `Delete those that name ${LAYOUT.scripts} or ${SERVER.name}, then try again.`,
  );
}

export function withEntries(text: string | undefined, indent = '  '): string {
  const block = blockWith(indent);
  if (text === undefined) return block;
  const config = parseConfig(text);
  if (Array.isArray(config.hooks)) {
    throw new InputError(
      `${FILE} has a legacy [[hooks]] array, which Codex cannot load. ` +
        'Rewrite each entry as [[hooks.EVENT]] with [[hooks.EVENT.hooks]], or remove it.',
    );
  }
  if (hasCurrentEntries(config)) return text;
  // In the old block's place where that works, so that the hooks after it keep their places, and with them their trust.
  const [only, ...more] = ourSpans(text, config);
  const inPlace = only && more.length === 0 ? [replaceSpan(text, only, block)] : [];
  const edits = [...inPlace, appendBlock(withoutEntries(text), block)];
  const edited = edits.find((edit) => isSound(edit, config, hasCurrentEntries));
  if (edited) return edited;
  throw new InputError(
    `${FILE} sets \`hooks\`, a hook event or \`mcp_servers\` with \`=\`, and TOML lets nothing be added to such a value. ` +
      'Rewrite it with [[hooks.EVENT]] or [mcp_servers.NAME] headers, then try again.',
  );
}
