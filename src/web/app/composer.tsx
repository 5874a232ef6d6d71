import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  label: string;
  placeholder: string;
  rows: number;
  required: boolean;
  text: string;
  onText(text: string): void;
  onSubmit(): void;
  children: ComponentChildren;
}

/** A form around one text. Ctrl+Enter or ⌘+Enter presses its main button. */
export function Composer({ label, text, onText, onSubmit, children, ...area }: Props) {
  const id = useId();
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <label for={id}>{label}</label>
      <textarea
        {...area}
        id={id}
        dir="auto"
        value={text}
        onInput={(event) => onText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
          event.currentTarget.form?.querySelector<HTMLButtonElement>('[type=submit]')?.click();
        }}
      />
      {children}
    </form>
  );
}
