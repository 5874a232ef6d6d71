import { useEffect, useState } from 'preact/hooks';
import type { Settings } from '../server/views.ts';
import type { ApiError } from './api.ts';
import { Words } from './parts.tsx';
import { useStored } from './stored.ts';

const KEY = 'lh-settings';

const ROLES = [
  ['Manager', 'model', 'effort'],
  ['Executor', 'executor-model', 'executor-effort'],
  ['Reviewer', 'reviewer-model', 'reviewer-effort'],
] as const;

const LIMITS = [
  ['Rounds', 'max-rounds'],
  ['Minutes', 'max-minutes'],
  ['Tokens', 'max-tokens'],
] as const;

/** They are kept, so that a resumed run goes on with the same models. */
export const chosenSettings = (): Settings => JSON.parse(localStorage.getItem(KEY) ?? '{}');

interface FieldProps {
  name: string;
  /** Where no `<label>` names it. */
  label?: string;
  value: string;
  placeholder: string;
  list?: string;
  error?: ApiError;
  onValue(value: string): void;
}

/** One line of a form. When the server finds fault with it, it is marked and takes the focus. */
export function Field({ label, error, onValue, ...input }: FieldProps) {
  const isAtFault = error?.field === input.name;
  useEffect(() => {
    if (isAtFault) requestAnimationFrame(() => document.getElementById(input.name)?.focus());
  }, [error]);
  return (
    <input
      {...{ ...input, id: input.name, autocapitalize: 'off', spellcheck: false }}
      type="text"
      aria-label={label}
      aria-invalid={isAtFault}
      aria-describedby={isAtFault ? 'fault' : undefined}
      onInput={(event) => onValue(event.currentTarget.value)}
    />
  );
}

/** What is wrong with one of these fields, if anything. */
export function Fault({ error, fields }: { error?: ApiError; fields: readonly string[] }) {
  if (!error?.field || !fields.includes(error.field)) return null;
  return (
    <p id="fault" class="fault" role="alert">
      <Words text={error.message} />
    </p>
  );
}

export function SettingsFields({ error, unfolded = false }: { error?: ApiError; unfolded?: boolean }) {
  const [, store] = useStored(localStorage, KEY);
  const [open, setOpen] = useState(unfolded);
  const chosen = chosenSettings();
  useEffect(() => {
    if (error?.field && error.field in chosen) setOpen(true);
  }, [error]);
  const field = (name: keyof Settings, label: string, placeholder: string, list?: string) => (
    <Field
      {...{ name, label, list, placeholder, error, value: chosen[name] ?? '' }}
      key={name}
      onValue={(value) => store(JSON.stringify({ ...chosen, [name]: value.trim() || undefined }))}
    />
  );
  const amount = Object.keys(chosen).length;
  return (
    <details class="settings" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Models and limits{amount > 0 && ` (${amount} set)`}</summary>
      <div class="roles">
        <span />
        <small>Model</small>
        <small>Reasoning effort</small>
        {ROLES.flatMap(([role, model, effort]) => [
          <span key={role}>{role}</span>,
          field(model, `${role}'s model`, 'default'),
          field(effort, `${role}'s effort`, 'default', 'efforts'),
          <Fault key={`${role} fault`} error={error} fields={[model, effort]} />,
        ])}
      </div>
      <datalist id="efforts">
        {['low', 'medium', 'high', 'xhigh'].map((effort) => (
          <option key={effort} value={effort} />
        ))}
      </datalist>
      <div class="limits">
        <span>Stop after</span>
        {LIMITS.map(([label, name]) => (
          <div key={name}>
            <small>{label}</small>
            {field(name, `Most ${label.toLowerCase()}`, 'default')}
          </div>
        ))}
        <Fault error={error} fields={LIMITS.map(([, name]) => name)} />
      </div>
    </details>
  );
}
