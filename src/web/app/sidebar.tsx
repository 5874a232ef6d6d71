import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { WorkState } from '../server/call-views.ts';
import type { Listing, Overview } from '../server/overview.ts';
import { Mark, Time, TONES } from './parts.tsx';
import { HOME, LINK, linksInto, START } from './route.ts';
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

interface Row {
  href: string;
  goal: string;
  state: WorkState;
  at: string | null;
  worktree: string | null;
}

/** The runs, newest first, and among them the tasks that opened none. */
function rowsOf({ worktree, runs, tasks }: Listing): Row[] {
  const links = linksInto(worktree);
  const after = (id: string | null) =>
    tasks
      .filter((task) => task.after === id)
      .map((task) => ({ ...task, worktree, href: links.task(task.n), at: task.startedAt }));
  return [
    ...runs.flatMap((run) => [...after(run.id), { ...run, worktree, href: links.run(run.id), at: run.updatedAt }]),
    ...after(null),
  ];
}

function Rows({ title, rows, current }: { title: string; rows: Row[]; current: string }) {
  return (
    <>
      <h2>{title}</h2>
      <ul aria-label={title}>
        {rows.length === 0 && <li class="quiet">None yet</li>}
        {rows.map(({ href, goal, state, at, worktree }) => (
          <li key={href}>
            <a href={href} aria-current={href === current ? 'page' : undefined}>
              <Mark tone={TONES[state]} />
              <span class="goal">{goal}</span>
              <small class="facts">
                <span>{state}</span>
                {worktree ? <bdi>{worktree}</bdi> : at && <Time at={at} />}
              </small>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Sidebar({ overview: { name, listings }, route }: { overview: Overview; route: string[] }) {
  const [unfolded, setUnfolded] = useState(false);
  const [section, id] = route;
  const current = section === 'tasks' ? LINK.task(Number(id)) : LINK.run(section === 'runs' ? (id ?? '') : '');
  useEffect(() => setUnfolded(false), [section, current]);
  const [own = [], ...others] = listings.map(rowsOf);
  const elsewhere = others.flat();
  return (
    <header class="sidebar">
      <div class="brand">
        <a href={HOME}>
          <b>{name}</b>
          <small>lh-codex-kit workbench</small>
        </a>
        <button type="button" class="menu" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          Menu
        </button>
      </div>
      <nav class={unfolded ? 'unfolded' : undefined}>
        <a class="button" href={START} aria-current={section === 'new' ? 'page' : undefined}>
          New task
        </a>
        <div class="runs">
          {elsewhere.length > 0 && <Rows title="In worktrees" rows={elsewhere} current={current} />}
          <Rows title={elsewhere.length > 0 ? 'In this checkout' : 'Runs'} rows={own} current={current} />
        </div>
        <div class="foot">
          <a href={LINK.lessons()} aria-current={section === 'lessons' ? 'page' : undefined}>
            Lessons
          </a>
          <a href={LINK.ledger()} aria-current={section === 'ledger' ? 'page' : undefined}>
            Ledger
          </a>
          <ThemeChoice />
        </div>
      </nav>
    </header>
  );
}
