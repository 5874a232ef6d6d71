// What the forms that start `lh-codex-kit run` have in common.
import { useState } from 'preact/hooks';
import type { Launch } from '../server/views.ts';
import { useAction } from './data.ts';
import { Notice, Pending, Words } from './parts.tsx';
import { useStored } from './stored.ts';

/** The text being typed. When `run` refused the last one, that comes back, so that nothing is lost. */
export function useDraft(key: string, launch: Launch | null): [string, (text: string | null) => void] {
  const [draft, setDraft] = useStored(sessionStorage, key);
  return [draft ?? (launch?.state === 'failed' ? launch.text : ''), setDraft];
}

export function Outcome({ launch }: { launch: Launch | null }) {
  if (!launch?.message) return null;
  const { state, message } = launch;
  if (state === 'running') return <Notice tone="warn" title="Trying again" text={message} />;
  if (state === 'failed') return <Notice tone="bad" title="The run did not go ahead" text={message} />;
  const [headline, ...rest] = message.split('\n');
  return (
    <details class="outcome">
      <summary>{headline}</summary>
      <p class="said quiet">
        <Words text={rest.join('\n')} />
      </p>
    </details>
  );
}

export function Stop() {
  const { busy, error, send } = useAction();
  const [asked, setAsked] = useState(false);
  const stop = async () => setAsked(Boolean(await send('stop')));
  return (
    <>
      <button type="button" disabled={busy || asked} onClick={stop}>
        {busy || asked ? 'Stopping…' : 'Stop'}
      </button>
      {error && <Pending error={error} />}
    </>
  );
}
