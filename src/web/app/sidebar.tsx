import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Overview, Standing } from '../server/views.ts';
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

interface Listed {
  href: string;
  goal: string;
  state: Standing;
  at: string | null;
}

/** The runs, newest first, and among them the tasks that opened none. */
function listOf({ runs, tasks }: Overview): Listed[] {
  const after = (id: string | null) =>
    tasks.filter((task) => task.after === id).map((task) => ({ ...task, href: LINK.task(task.n), at: task.startedAt }));
  return [
    ...runs.flatMap((run) => [...after(run.id), { ...run, href: LINK.run(run.id), at: run.updatedAt }]),
    ...after(null),
  ];
}

function Entry({ href, goal, state, at, isCurrent }: Listed & { isCurrent: boolean }) {
  return (
    <li>
      <a href={href} aria-current={isCurrent ? 'page' : undefined}>
        <Mark tone={TONES[state]} />
        <span class="goal">{goal}</span>
        <small class="facts">
          <span>{state}</span>
          {at && <Time at={at} />}
        </small>
      </a>
    </li>
  );
}

export function Sidebar({ overview, route }: { overview: Overview; route: string[] }) {
  const [unfolded, setUnfolded] = useState(false);
  const [section, id] = route;
  useEffect(() => setUnfolded(false), [section, id]);
  const entries = listOf(overview);
  const current = (is: boolean) => (is ? 'page' : undefined);
  return (
    <header class="sidebar">
      <div class="brand">
        <a href={LINK.latest}>
          <b>{overview.name}</b>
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
          {entries.length === 0 && <li class="quiet">None yet</li>}
          {entries.map((entry) => (
            <Entry key={entry.href} {...entry} isCurrent={entry.href === `#/${section}/${id}`} />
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
