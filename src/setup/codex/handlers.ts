// The hooks in a parsed config.toml: which are the kit's, and what becomes of their trust when the file changes.
import { CONFIG_ENTRIES } from '../../hosts/codex/entries.ts';
import { type Edit, type HookStates, placeIn, placeOf } from '../../hosts/codex/trust.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Table } from '../../system/table.ts';
import { canonical, isTable, listAt } from '../../system/table.ts';

export interface Handler {
  place: string;
  /** Its event, its matcher and all its settings. */
  identity: string;
  /** The kit's, of any version, edited or not. */
  ours: boolean;
}

/** By a sign that the entries of every release have. */
export function isOurs(handler: unknown): boolean {
  if (!isTable(handler)) return false;
  const command = String(handler.command);
  const startsLoop = /^(node -e|\/bin\/sh -c .* node -e)/.test(command) && command.includes(`${LAYOUT.scripts}/loop.`);
  return handler.server === SERVER.name || startsLoop;
}

export function handlersOf({ hooks }: Table): Handler[] {
  return Object.keys(isTable(hooks) ? hooks : {}).flatMap((event) =>
    listAt(hooks, event).flatMap((group, at) =>
      listAt(group, 'hooks').map((handler, index) => ({
        place: placeOf(event, at, index),
        identity: canonical([event, { ...(group as Table), hooks: handler }]),
        ours: isOurs(handler),
      })),
    ),
  );
}

const identitiesOf = (config: Table): string[] => handlersOf(config).map(({ identity }) => identity);

export const WRITTEN = identitiesOf(CONFIG_ENTRIES);

/** Whether `init` would add a hook, which then needs trust. */
export function lacksHooks(config: Table): boolean {
  const present = identitiesOf(config);
  return WRITTEN.some((identity) => !present.includes(identity));
}

/** The places of the hooks that are exactly as this release writes them. No other hook is ever trusted. */
export const writtenPlaces = (config: Table): string[] =>
  handlersOf(config).flatMap(({ identity, place }) => (WRITTEN.includes(identity) ? [place] : []));

/**
 * Codex keeps trust by a hook's place in its file, so taking entries out would untrust all that follow. These edits
 * move each record along with its hook, and drop the records of hooks that are gone. They grant nothing new.
 */
export function carryTrust(file: string, before: Table, after: Table, states: HookStates): Edit[] {
  const unclaimed = handlersOf(after);
  const dropped: string[] = [];
  const moved = new Map<string, object>();
  for (const { place, identity } of handlersOf(before)) {
    const at = unclaimed.findIndex((handler) => handler.identity === identity);
    const target = at < 0 ? undefined : unclaimed.splice(at, 1)[0]?.place;
    // A hook has a record for each link through which Codex has reached its file.
    for (const [key, state] of Object.entries(states)) {
      if (target === place || !key.endsWith(place) || placeIn(file, key) !== place) continue;
      dropped.push(key);
      if (target) moved.set(key.slice(0, -place.length) + target, state);
    }
  }
  return [...new Set([...dropped, ...moved.keys()])].map((key) => [['hooks', 'state', key], moved.get(key) ?? null]);
}
