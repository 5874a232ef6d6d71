// Codex keeps its trust in a hook by the path as it was typed, so `codex -C LINK` skips hooks that it otherwise trusts.
import type { Request } from '../../hosts/codex/app-server.ts';
import { latestTurn } from '../../hosts/codex/transcript.ts';
import { samePath } from '../../hosts/codex/trust.ts';
import type { Project } from '../../project/project.ts';
import { resolvesWithin } from '../../system/paths.ts';
import { realFolder } from '../../system/search-path.ts';

const RECENT_SESSIONS = {
  limit: 50,
  sourceKinds: ['cli', 'vscode', 'exec', 'appServer'],
  modelProviders: [],
  useStateDbOnly: true,
};

/** The paths through a link by which this shell, or one of Codex's recent sessions, came to the project. */
export async function linksTo(request: Request, { root }: Project): Promise<string[]> {
  const { data } = await request<{ data: { cwd: string; path: string | null }[] }>('thread/list', RECENT_SESSIONS);
  // The list has each folder's real path, and only the transcript has it as it was typed.
  const typed = data.flatMap(({ cwd, path }) => (path && resolvesWithin(root, cwd) && latestTurn(path)?.cwd) || []);
  return [...new Set([process.env.PWD ?? root, ...typed])].filter((folder) => {
    const real = realFolder(folder);
    return real && !samePath(real, folder) && resolvesWithin(root, real);
  });
}
