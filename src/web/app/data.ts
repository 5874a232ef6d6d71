// How components get the server's answers.

import { useEffect, useState } from 'preact/hooks';
import type { Page } from '../server/diffs.ts';
import type { Overview } from '../server/overview.ts';
import { type ApiError, api } from './api.ts';
import { useKept } from './place.ts';

const POLL_MS = 1000;
const polls = new EventTarget();

export interface Loaded<T> {
  data?: T;
  error?: ApiError;
}

/** Polls more rarely while the tab is out of view, where only its title tells of news. When the server goes, the last answer stays beside the error. */
export function useOverview(): Loaded<Overview> {
  const [state, setState] = useState<Loaded<Overview>>({});
  useEffect(() => {
    let timer = 0;
    let latest = 0;
    let shown = '';
    const poll = async () => {
      const mine = ++latest;
      clearTimeout(timer);
      const next: Loaded<Overview> = await api<Overview>('overview').then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (mine !== latest) return;
      if (JSON.stringify(next) !== shown) setState(({ data }) => ({ data, ...next }));
      shown = JSON.stringify(next);
      timer = window.setTimeout(poll, document.hidden ? 10 * POLL_MS : POLL_MS);
    };
    polls.addEventListener('now', poll);
    document.addEventListener('visibilitychange', poll);
    addEventListener('hashchange', poll);
    poll();
  }, []);
  return state;
}

/** Tells of the answer or the error, and asks again for as long as that may help. Gives the way to call it off. */
function persist<T>(path: string, tell: (loaded: Loaded<T>) => void): () => void {
  let wanted = true;
  let timer = 0;
  const load = () =>
    api<T>(path).then(
      (data) => wanted && tell({ data }),
      (error: ApiError) => {
        if (!wanted) return;
        tell({ error });
        if (error.mayPass) timer = window.setTimeout(load, POLL_MS);
      },
    );
  load();
  return () => {
    wanted = false;
    clearTimeout(timer);
  };
}

/** Fetches `path`, and again when `version` changes. What it had stays in view meanwhile, and while the server is away. */
export function useApi<T>(path: string, version = ''): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { path?: string }>({});
  useEffect(
    () =>
      persist<T>(path, (loaded) =>
        setState((had) => (loaded.error?.mayPass && had.path === path && had.data ? had : { path, ...loaded })),
      ),
    [path, version],
  );
  return state.path === path ? state : {};
}

/** Counts up while the tab is in view, as a version for what can change with no event in a journal. */
export function useTicks(isLive = true): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = isLive ? setInterval(() => document.hidden || setTicks((had) => had + 1), 3 * POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isLive]);
  return ticks;
}

export type Pages<P> = Loaded<P> & { more(): void };

/**
 * A list that grows a page at a time, and comes back as long as it was under the same `name`. `pathOf` is given what has
 * come so far. Key the component by the list.
 */
export function usePages<P extends Page<unknown>>(name: string, pathOf: (had?: P) => string): Pages<P> {
  const [state, setState] = useState<Loaded<P>>({});
  const [wanted, want] = useKept(`${name} length`, 1);
  const had = state.data;
  const items = had?.items ?? [];
  const isShort = !had || items.length < Math.min(wanted, had.total);
  useEffect(() => {
    if (!isShort) return undefined;
    return persist<P>(`${pathOf(had)}&offset=${items.length}`, ({ data, error }) =>
      setState({ data: data ? { ...data, items: [...items, ...data.items] } : had, error }),
    );
  }, [wanted, items.length]);
  return { ...state, more: () => want(Math.max(wanted, items.length) + 1) };
}

export interface Action {
  busy: boolean;
  error?: ApiError;
  /** Gives the answer, or undefined if the request failed. */
  send<T = object>(path: string, body?: object): Promise<T | undefined>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'send'>>({ busy: false });
  async function send<T>(path: string, body: object = {}): Promise<T | undefined> {
    setState({ busy: true });
    try {
      const answer = await api<T>(path, body);
      setState({ busy: false });
      return answer;
    } catch (error) {
      setState({ busy: false, error: error as ApiError });
      return undefined;
    } finally {
      polls.dispatchEvent(new Event('now'));
    }
  }
  return { ...state, send };
}
