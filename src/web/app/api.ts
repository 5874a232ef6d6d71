import { shownWorktree } from './route.ts';

const TOKEN = 'lh-token';

/** A stop or a rollback can take long. The overview cannot, and so it is the first to tell of a server that hangs. */
const PATIENCE_MS = { overview: 5000, read: 30_000, act: 180_000 };

const SILENT = 'The workbench does not answer. Is the command `web` still running?';

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. `field` names the form's field that is at fault. */
  constructor(
    readonly status: number,
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }

  /** Whether the same request may do better later: the server may come back, and another tab may bring its token. */
  get mayPass(): boolean {
    return this.status === 0 || this.status === 401;
  }
}

/** Moves the token out of the address, and so out of sight. Storage is per port, and lets other tabs work too. */
export function takeToken(place = '#/'): boolean {
  const token = /^#token=(\w+)/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', `/${place}`);
  return true;
}

/** A GET, or with a body a POST, about the worktree that is shown. */
async function ask<T>(read: (response: Response) => Promise<T>, path: string, body?: object): Promise<T> {
  const worktree = shownWorktree();
  const where = worktree ? `${path.includes('?') ? '&' : '?'}worktree=${worktree}` : '';
  try {
    const response = await fetch(`/api/${path}${where}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${localStorage.getItem(TOKEN)}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS[body ? 'act' : path === 'overview' ? path : 'read']),
    });
    if (response.ok) return await read(response);
    const { error, field } = await response.json();
    throw new ApiError(response.status, error, field);
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(0, body ? `${SILENT} Look whether this took effect before you try again.` : SILENT);
  }
}

export const api = <T>(path: string, body?: object): Promise<T> => ask((response) => response.json(), path, body);

export const apiFile = (path: string): Promise<Blob> => ask((response) => response.blob(), path);
