import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../server/overview.ts';
import type { RunForm } from '../server/requests.ts';
import type { ApiError } from './api.ts';
import { Words } from './parts.tsx';
import { useStored } from './stored.ts';

const KEY = 'lh-settings';

const ROLES = [
  ['Manager', 'agent', 'model', 'effort'],
  ['Executor', 'executor-agent', 'executor-model', 'executor-effort'],
  ['Reviewer', 'reviewer-agent', 'reviewer-model', 'reviewer-effort'],
] as const;

const LIMITS = [
  ['Rounds', 'max-rounds'],
  ['Minutes', 'max-minutes'],
  ['Tokens', 'max-tokens'],
] as const;

/** They are kept, so that a resumed run goes on with the same agents and models. */
export function chosenSettings(): RunForm {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? '{}') };
  } catch {
    return {};
  }
}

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

/** A control's attributes. When the server finds fault with it, it is marked and takes the focus. */
function useControl({ name, label, value, error }: Omit<FieldProps, 'onValue'>) {
  const isAtFault = error?.field === name;
  useEffect(() => {
    if (isAtFault) requestAnimationFrame(() => document.getElementById(name)?.focus());
  }, [error]);
  const fault = { 'aria-invalid': isAtFault, 'aria-describedby': isAtFault ? 'fault' : undefined };
  return { id: name, name, value, 'aria-label': label, ...fault };
}

/** One line of a form. */
export function Field({ onValue, ...field }: FieldProps) {
  const { placeholder, list } = field;
  return (
    <input
      {...{ ...useControl(field), placeholder, list, autocapitalize: 'off', spellcheck: false }}
      type="text"
      onInput={(event) => onValue(event.currentTarget.value)}
    />
  );
}

function AgentChoice({ agents, onValue, ...field }: FieldProps & Pick<Overview, 'agents'>) {
  const { value, placeholder } = field;
  // A kept choice that the settings no longer have stays in view, since it is what would be sent.
  const gone = value && !agents.some(({ name }) => name === value) ? [{ name: value, title: value }] : [];
  return (
    <select {...useControl(field)} onChange={(event) => onValue(event.currentTarget.value)}>
      <option value="">{placeholder}</option>
      {[...agents, ...gone].map(({ name, title }) => (
        <option key={name} value={name}>
          {title}
        </option>
      ))}
    </select>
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

interface SettingsProps extends Pick<Overview, 'agents'> {
  error?: ApiError;
  unfolded?: boolean;
}

export function SettingsFields({ agents, error, unfolded = false }: SettingsProps) {
  const [, store] = useStored(localStorage, KEY);
  const [open, setOpen] = useState(unfolded);
  const chosen = chosenSettings();
  useEffect(() => {
    if (error?.field && error.field in chosen) setOpen(true);
  }, [error]);
  const bound = (name: keyof RunForm, label: string, placeholder = 'default') => ({
    ...{ name, label, placeholder, error, value: chosen[name] ?? '' },
    onValue: (value: string) => store(JSON.stringify({ ...chosen, [name]: value.trim() || undefined })),
  });
  const amount = Object.keys(chosen).length;
  return (
    <details class="settings" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Agents, models and limits{amount > 0 && ` (${amount} set)`}</summary>
      <div class="roles">
        <span />
        <small>Agent</small>
        <small>Model</small>
        <small>Reasoning effort</small>
        {ROLES.flatMap(([role, agent, model, effort]) => [
          <span key={role}>{role}</span>,
          <AgentChoice
            key={agent}
            agents={agents}
            {...bound(agent, `${role}'s agent`, agent === 'agent' ? 'default' : 'as the manager')}
          />,
          <Field key={model} {...bound(model, `${role}'s model`)} />,
          <Field key={effort} list="efforts" {...bound(effort, `${role}'s effort`)} />,
          <Fault key={`${role} fault`} error={error} fields={[agent, model, effort]} />,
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
            <Field {...bound(name, `Most ${label.toLowerCase()}`)} />
          </div>
        ))}
        <Fault error={error} fields={LIMITS.map(([, name]) => name)} />
      </div>
    </details>
  );
}
