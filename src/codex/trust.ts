import { withAppServer } from './app-server.ts';
import { LOOP_COMMAND, SERVER } from './entries.ts';

interface ListedHook {
  key: string;
  currentHash: string;
  source: string;
  command?: string;
  server?: string;
}

const isOurs = (hook: ListedHook) =>
  hook.source === 'project' && (hook.command === LOOP_COMMAND || hook.server === SERVER.name);

/** Trusts the project and the kit's own hooks, through Codex, and returns how many hooks that was. */
export function trustHooks(projectRoot: string): Promise<number> {
  return withAppServer(projectRoot, async (request) => {
    const upsert = (keyPath: string, value: object) =>
      request('config/batchWrite', { edits: [{ keyPath, value, mergeStrategy: 'upsert' }] });
    await upsert('projects', { [projectRoot]: { trust_level: 'trusted' } });
    const { data } = await request<{ data: { hooks: ListedHook[] }[] }>('hooks/list', { cwds: [projectRoot] });
    const ours = data.flatMap(({ hooks }) => hooks).filter(isOurs);
    await upsert(
      'hooks.state',
      Object.fromEntries(ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
    );
    return ours.length;
  });
}
