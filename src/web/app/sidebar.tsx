import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Overview } from '../server/views.ts';
import { Mark, Time, TONES } from './parts.tsx';
import { LINK } from './route.ts';
import { useStored } from './stored.ts';

function ThemeChoice() {
  const [theme, setTheme] = useStored(localStorage, 'lh-theme');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme ?? '';
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme ?? ''} onChange={(event) => setTheme(event.currentTarget.value || null)}>
      <option value="">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

export function Sidebar({ overview: { name, runs }, route }: { overview: Overview; route: string[] }) {
  const [unfolded, setUnfolded] = useState(false);
  const [section, id] = route;
  useEffect(() => setUnfolded(false), [section, id]);
  const current = (is: boolean) => (is ? 'page' : undefined);
  return (
    <header class="sidebar">
      <div class="brand">
        <a href="#/">
          <b>{name}</b>
          <small>lh-codex-kit workbench</small>
        </a>
        <button type="button" class="menu" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          Menu
        </button>
      </div>
      <nav class={unfolded ? 'unfolded' : undefined}>
        <a class="button" href={LINK.start} aria-current={current(section === 'new')}>
          New task
        </a>
        <h2>Runs</h2>
        <ul class="runs">
          {runs.length === 0 && <li class="quiet">None yet</li>}
          {runs.map((run) => (
            <li key={run.id}>
              <a href={LINK.run(run.id)} aria-current={current(run.id === id)}>
                <Mark tone={TONES[run.status]} />
                <span class="goal">{run.goal}</span>
                <small class="facts">
                  <span>{run.status}</span>
                  {run.updatedAt && <Time at={run.updatedAt} />}
                </small>
              </a>
            </li>
          ))}
        </ul>
        <div class="foot">
          <a href={LINK.ledger} aria-current={current(section === 'ledger')}>
            Ledger
          </a>
          <ThemeChoice />
        </div>
      </nav>
    </header>
  );
}
