import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import type { Overview } from '../server/overview.ts';
import type { ApiError } from './api.ts';
import { useOverview } from './data.ts';
import { capitalised } from './format.ts';
import { LedgerPage } from './ledger-page.tsx';
import { LessonsPage } from './lessons-page.tsx';
import { Empty, Notice, Pending, TONES, Words } from './parts.tsx';
import { usePlace } from './place.ts';
import { AuditPage, RoundPage } from './round-page.tsx';
import { addressOf, HOME, LINK, linksInto, START, shownWorktree, useRoute } from './route.ts';
import { RunPage } from './run-page.tsx';
import { Sidebar } from './sidebar.tsx';
import { StartPage } from './start-page.tsx';
import { TaskPage } from './task-page.tsx';

/** Where `latest` leads: to the task that waits for its run, or else to the latest run. */
function latestOf({ tasks, runs }: Overview): string[] {
  if (tasks[0]?.waiting) return ['tasks', `${tasks[0].n}`];
  return runs[0] ? ['runs', runs[0].id] : ['new'];
}

/** The first screen shows the latest work wherever that is, and the form for a new task belongs to no worktree. */
function redirection(overview: Overview, asked: string[], route: string[]): string | false {
  if (asked.length === 0 && !shownWorktree()) return linksInto(overview.leading).latest();
  return route[0] === 'new' && overview.worktree !== null && START;
}

function View({ overview, route }: { overview: Overview; route: string[] }) {
  const [fault] = useErrorBoundary();
  const [section, id, part, n] = route;
  if (fault) return <Notice tone="bad" title="This view could not be drawn" text={String(fault)} />;
  if (section === 'ledger') return <LedgerPage figures={overview.ledger} />;
  if (section === 'lessons') return <LessonsPage />;
  if (section === 'new') return <StartPage overview={overview} />;
  const task = section === 'tasks' && overview.tasks.find((one) => `${one.n}` === id);
  if (task) return <TaskPage overview={overview} summary={task} />;
  const run = overview.runs.find((one) => one.id === id);
  if (!run) {
    return (
      <Empty title="Nothing here">
        <p>
          This worktree has no such run. <a href={LINK.latest()}>Go to the latest.</a>
        </p>
      </Empty>
    );
  }
  if (part === 'rounds') return <RoundPage overview={overview} run={run} n={Number(n)} />;
  if (part === 'audits') return <AuditPage run={run} n={Number(n)} />;
  const tab = part === 'changes' || part === 'usage' ? part : 'timeline';
  return <RunPage overview={overview} summary={run} tab={tab} item={part === 'plan' ? n : undefined} />;
}

function Unavailable({ error: { status, message } }: { error: ApiError }) {
  return (
    <main class="alone">
      <Empty title={{ 401: 'This page is locked', 404: 'Nothing here' }[status] ?? 'No answer'}>
        <p>
          <Words text={message} /> {status === 404 && <a href={HOME}>Go to the latest run.</a>}
        </p>
      </Empty>
    </main>
  );
}

function Offline({ error }: { error: ApiError }) {
  const text =
    error.status === 401
      ? 'The workbench was restarted. Open the address that it printed, in any tab, and this page goes on.'
      : `${error.message} This page keeps trying. A run goes on without it.`;
  return (
    <div class="offline">
      <Notice tone="warn" title="No longer live" text={text} />
    </div>
  );
}

export function App() {
  const { data: overview, error } = useOverview();
  const asked = useRoute();
  const main = useRef<HTMLElement>(null);
  // A task's page gives way to its run.
  const movedOn = asked[0] === 'tasks' && !overview?.tasks.some(({ n }) => `${n}` === asked[1]);
  const route = overview && ((asked[0] ?? 'latest') === 'latest' || movedOn) ? latestOf(overview) : asked;
  const hasArrived = overview && addressOf(overview.worktree) === shownWorktree();
  const elsewhere = hasArrived && redirection(overview, asked, route);
  const isCurrent = hasArrived && !elsewhere;
  const place = [shownWorktree(), ...(isCurrent ? route : [])].join('/');
  const page = place.replace(/\/(changes|usage|plan\/\w+)$/, '');
  usePlace(place, page);

  useEffect(() => {
    if (elsewhere) location.replace(elsewhere);
  }, [elsewhere]);

  useEffect(() => {
    const { state } = (overview?.tasks[0]?.waiting ? overview.tasks[0] : overview?.runs[0]) ?? {};
    const needsUser = state && ['warn', 'bad'].includes(TONES[state]);
    document.title = [needsUser && capitalised(state), overview?.name, 'lh-codex-kit'].filter(Boolean).join(' · ');
  }, [overview]);

  if (error && (!overview || error.status === 404)) return <Unavailable error={error} />;
  if (!overview) return <Pending />;
  return (
    <div class={error ? 'frame stale' : 'frame'}>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar overview={overview} route={route} />
      <main ref={main} tabIndex={-1}>
        {error && <Offline error={error} />}
        {isCurrent && <View key={page} overview={overview} route={route} />}
      </main>
    </div>
  );
}
