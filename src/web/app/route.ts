// The address's fragment: `#/in/NAME` for another worktree than the server's own, and then the view's path.
import { useEffect, useState } from 'preact/hooks';
import { leavePlace } from './place.ts';

const partsOf = (hash: string): string[] => hash.split('/').slice(1).filter(Boolean);

/** The worktree that the page is showing, as it stands in the address. */
export function shownWorktree(): string | undefined {
  const [first, name] = partsOf(location.hash);
  return first === 'in' ? name : undefined;
}

export const addressOf = (worktree: string | null): string | undefined =>
  worktree === null ? undefined : encodeURIComponent(worktree);

function linksFrom(top: () => string) {
  return {
    latest: () => `${top()}/latest`,
    ledger: () => `${top()}/ledger`,
    lessons: () => `${top()}/lessons`,
    task: (n: number) => `${top()}/tasks/${n}`,
    run: (id: string) => `${top()}/runs/${id}`,
    changes: (id: string) => `${top()}/runs/${id}/changes`,
    usage: (id: string) => `${top()}/runs/${id}/usage`,
    item: (id: string, item: string) => `${top()}/runs/${id}/plan/${item}`,
    round: (id: string, n: number) => `${top()}/runs/${id}/rounds/${n}`,
    audit: (id: string, n: number) => `${top()}/runs/${id}/audits/${n}`,
  };
}

const topOf = (worktree: string | undefined): string => (worktree ? `#/in/${worktree}` : '#');

/** Links within the worktree that is shown. */
export const LINK = linksFrom(() => topOf(shownWorktree()));

export const linksInto = (worktree: string | null) => linksFrom(() => topOf(addressOf(worktree)));

/** Leads to the latest run of any worktree. */
export const HOME = '#/';
export const START = '#/new';

/** The view's path, in its parts. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener('hashchange', () => {
      leavePlace();
      setHash(location.hash);
    });
    setHash(location.hash);
  }, []);
  const parts = partsOf(hash);
  return parts[0] === 'in' ? parts.slice(2) : parts;
}
