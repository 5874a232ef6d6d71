import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import type { Overview } from '../server/views.ts';
import { useOverview } from './data.ts';
import { LedgerPage } from './ledger-page.tsx';
import { Empty, Notice, Pending, Words } from './parts.tsx';
import { AuditPage, RoundPage } from './round-page.tsx';
import { useRoute } from './route.ts';
import { RunPage } from './run-page.tsx';
import { Sidebar } from './sidebar.tsx';
import { StartPage } from './start-page.tsx';

function View({ overview, route }: { overview: Overview; route: string[] }) {
  const [fault] = useErrorBoundary();
  const [section, id, part, n] = route;
  if (fault) return <Notice tone="bad" title="This view could not be drawn" text={String(fault)} />;
  if (section === 'ledger') return <LedgerPage figures={overview.ledger} />;
  if (section === 'new') return <StartPage overview={overview} />;
  const run = overview.runs.find((one) => one.id === id);
  if (!run) {
    return (
      <Empty title="Nothing here">
        <p>
          This repository has no such run. <a href="#/">Go to the latest.</a>
        </p>
      </Empty>
    );
  }
  if (part === 'rounds') return <RoundPage overview={overview} run={run} n={Number(n)} />;
  if (part === 'audits') return <AuditPage run={run} n={Number(n)} />;
  return <RunPage overview={overview} summary={run} tab={part === 'changes' ? 'changes' : 'timeline'} />;
}

export function App() {
  const { data: overview, error } = useOverview();
  const asked = useRoute();
  const latest = overview?.runs[0];
  const route = asked.length > 0 ? asked : latest ? ['runs', latest.id] : ['new'];
  const place = route.join('/');
  const main = useRef<HTMLElement>(null);

  // Focus follows a link that went away with its view. One that stayed, as in the sidebar, keeps it.
  useEffect(() => {
    scrollTo(0, 0);
    if (asked.length > 0 && document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [place]);
  useEffect(() => {
    document.title = [latest?.status === 'paused' && 'Paused', overview?.name, 'lh-codex-kit']
      .filter(Boolean)
      .join(' · ');
  }, [overview]);

  if (error && (!overview || error.status === 401)) {
    return (
      <main class="alone">
        <Empty title={error.status === 401 ? 'This page is locked' : 'No answer'}>
          <p>
            <Words text={error.message} />
          </p>
        </Empty>
      </main>
    );
  }
  if (!overview) return <Pending />;
  return (
    <div class="frame">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar overview={overview} route={route} />
      <main ref={main} tabIndex={-1}>
        {error && <Notice tone="warn" title="No longer live" text={error.message} />}
        <View key={place.replace(/\/changes$/, '')} overview={overview} route={route} />
      </main>
    </div>
  );
}
