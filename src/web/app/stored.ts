import { useState } from 'preact/hooks';

/** Text that outlasts a reload and a visit to another view. Null is "never set". */
export function useStored(storage: Storage, key: string): [string | null, (text: string | null) => void] {
  const [, changed] = useState({});
  const store = (text: string | null) => {
    if (text === null) storage.removeItem(key);
    else storage.setItem(key, text);
    changed({});
  };
  return [storage.getItem(key), store];
}
