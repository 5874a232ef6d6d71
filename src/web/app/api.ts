const TOKEN = 'lh-token';

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Moves the token out of the address, and so out of sight. Storage is per port, and lets other tabs work too. */
export function takeToken(): boolean {
  const token = /^#token=(\w+)/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', '/#/');
  return true;
}

/** A GET, or with a body a POST. */
export async function api<T>(path: string, body?: object): Promise<T> {
  try {
    const response = await fetch(`/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${localStorage.getItem(TOKEN)}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const answer = await response.json();
    if (!response.ok) throw new ApiError(response.status, answer.error);
    return answer;
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(0, 'The workbench does not answer. Is `lh-codex-kit web` still running?');
  }
}
