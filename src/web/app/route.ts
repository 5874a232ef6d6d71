import { useEffect, useState } from 'preact/hooks';

export const LINK = {
  latest: '#/',
  start: '#/new',
  ledger: '#/ledger',
  task: (n: number) => `#/tasks/${n}`,
  run: (id: string) => `#/runs/${id}`,
  changes: (id: string) => `#/runs/${id}/changes`,
  usage: (id: string) => `#/runs/${id}/usage`,
  round: (id: string, n: number) => `#/runs/${id}/rounds/${n}`,
  audit: (id: string, n: number) => `#/runs/${id}/audits/${n}`,
};

/** The fragment's path, in its parts. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
  }, []);
  return hash.split('/').slice(1).filter(Boolean);
}
