import { useAction } from './data.ts';
import { DialogButton } from './dialog.tsx';
import { Pending } from './parts.tsx';

export function Abandon({ id, isDamaged }: { id: string; isDamaged: boolean }) {
  const { busy, error, send } = useAction();
  return (
    <DialogButton label="Abandon…" title="Abandon this run?">
      {(close) => (
        <>
          <p>
            {isDamaged
              ? 'The damaged journal is kept aside, and this run is closed with all that can still be read of it. Your files and other runs stay as they are.'
              : 'The run cannot be resumed afterwards, and a new task can start. Your files stay as they are.'}
          </p>
          {error && <Pending error={error} />}
          <div class="actions">
            <button type="button" onClick={close}>
              Cancel
            </button>
            <button
              type="button"
              class="danger"
              disabled={busy}
              onClick={async () => (await send(`runs/${id}/abandon`)) && close()}
            >
              Abandon
            </button>
          </div>
        </>
      )}
    </DialogButton>
  );
}
