import type { Overview } from '../server/overview.ts';
import type { RunView } from '../server/run-view.ts';
import type { RunSummary } from '../server/runs.ts';
import { Abandon } from './abandon.tsx';
import { Chart } from './chart.tsx';
import { useApi } from './data.ts';
import { Diff, LiveDiff } from './diff.tsx';
import { Criteria, Plan, ReviewFindings, RunFlags } from './digests.tsx';
import { capitalised, tokens } from './format.ts';
import { Badge, Card, Notice, Pending, Time } from './parts.tsx';
import { Roles } from './roles.tsx';
import { RunRollback } from './rollback.tsx';
import { LINK } from './route.ts';
import { Steering } from './steering.tsx';
import { Timeline } from './timeline.tsx';
import { UsageTab } from './usage.tsx';

const TABS = [
  ['timeline', 'Timeline', LINK.run],
  ['changes', 'All changes', LINK.changes],
  ['usage', 'Usage', LINK.usage],
] as const;

function AllChanges({ run, isLatest }: { run: RunView; isLatest: boolean }) {
  return (
    <>
      <p class="quiet">From the run's start to its latest checkpoint.</p>
      <Diff key={run.checkpoint.commit} id={run.id} query="part=verified" />
      {isLatest && run.status !== 'complete' && (
        <section class="stack" aria-label="Not verified">
          <h2>
            Not verified <small>from that checkpoint to the files as they are now</small>
          </h2>
          <LiveDiff id={run.id} query="part=unverified" />
        </section>
      )}
    </>
  );
}

interface Props {
  overview: Overview;
  summary: RunSummary;
  tab: (typeof TABS)[number][0];
  /** An item of the plan to show. */
  item?: string;
}

export function RunPage({ overview, summary, tab, item }: Props) {
  const { id, status, version } = summary;
  const { data: run, error } = useApi<RunView>(`runs/${id}`, version);
  const isLatest = overview.runs[0]?.id === id;
  const idle = isLatest && !overview.driver;
  const mayAbandon = isLatest ? idle && status !== 'complete' && status !== 'abandoned' : status === 'damaged';
  const rounds = run?.timeline.filter((each) => each.kind === 'round') ?? [];
  return (
    <>
      <header class="heading run">
        <div class="title">
          <h1>{summary.goal}</h1>
          <Badge state={summary.state} />
        </div>
        {(idle || mayAbandon) && (
          <div class="actions">
            {run && idle && <RunRollback run={run} />}
            {mayAbandon && <Abandon id={id} isDamaged={status === 'damaged'} />}
          </div>
        )}
        {run && (
          <p class="facts">
            <span>{rounds.length > 0 ? run.passes : 'No round yet'}</span>
            {run.plan.progress && <span>{run.plan.progress} items done</span>}
            {run.outcome && <span>{run.outcome}</span>}
            {run.usage.tokens > 0 && <span>{tokens(run.usage.tokens)}</span>}
            <span>
              opened <Time at={run.openedAt} />
            </span>
            {run.branch && <span>on {run.branch}</span>}
            <span>run {id}</span>
            {overview.worktree && <span>in {overview.folder}</span>}
          </p>
        )}
      </header>
      {run?.restoring && idle && (
        <Notice
          tone="warn"
          title="A rollback was cut short"
          text="The tree is half restored. Roll back to finish it."
        />
      )}
      {run?.branchProblem && (
        <Notice tone="bad" title="Do not remove this worktree yet" text={capitalised(run.branchProblem)} />
      )}
      {!run && <Pending error={error} />}
      {run && (
        <div class={`columns ${tab}-tab`}>
          <div class="lead">{isLatest && <Steering overview={overview} run={run} />}</div>
          <aside>
            <ReviewFindings run={run} />
            <Criteria run={run} />
            <RunFlags run={run} />
            <Plan run={run} shown={item} />
            <Card title="Request">
              <p class="said request">{run.request}</p>
            </Card>
            <Roles roles={run.roles} />
            <Card title="Tests by round">
              <Chart id={id} rounds={rounds} />
            </Card>
          </aside>
          <div class="body">
            <nav class="tabs" aria-label="Views of this run">
              {TABS.map(([name, words, link]) => (
                <a key={name} href={link(id)} aria-current={tab === name ? 'page' : undefined}>
                  {words}
                </a>
              ))}
            </nav>
            {tab === 'timeline' && <Timeline run={run} />}
            {tab === 'changes' && <AllChanges run={run} isLatest={isLatest} />}
            {tab === 'usage' && <UsageTab {...{ run, rounds, version }} />}
          </div>
        </div>
      )}
    </>
  );
}
