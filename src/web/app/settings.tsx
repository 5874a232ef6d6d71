import type { Settings } from '../server/views.ts';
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

export function SettingsFields({ open }: { open?: boolean }) {
  const [, store] = useStored(localStorage, KEY);
  const chosen = chosenSettings();
  const field = (name: keyof Settings, label: string, list?: string) => (
    <input
      {...{ name, list, value: chosen[name] ?? '', placeholder: 'default', autocapitalize: 'off', spellcheck: false }}
      key={name}
      aria-label={label}
      onInput={(event) => store(JSON.stringify({ ...chosen, [name]: event.currentTarget.value.trim() || undefined }))}
    />
  );
  const amount = Object.keys(chosen).length;
  return (
    <details class="settings" open={open}>
      <summary>Models and limits{amount > 0 && ` (${amount} set)`}</summary>
      <div class="roles">
        <span />
        <small>Model</small>
        <small>Reasoning effort</small>
        {ROLES.flatMap(([role, model, effort]) => [
          <span key={role}>{role}</span>,
          field(model, `${role}'s model`),
          field(effort, `${role}'s effort`, 'efforts'),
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
            {field(name, `Most ${label.toLowerCase()}`)}
          </div>
        ))}
      </div>
    </details>
  );
}
