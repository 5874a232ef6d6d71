import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props {
  label: string;
  title: string;
  /** Drawn only while the dialog is open, so each opening starts afresh. */
  children(close: () => void): ComponentChildren;
}

/** A button and the modal dialog that it opens. The browser keeps the focus inside, and gives it back. */
export function DialogButton({ label, title, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (open) dialog.current?.showModal();
  }, [open]);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      <dialog ref={dialog} aria-label={title} onClose={() => setOpen(false)}>
        {open && (
          <div class="stack">
            <h2>{title}</h2>
            {children(() => dialog.current?.close())}
          </div>
        )}
      </dialog>
    </>
  );
}
