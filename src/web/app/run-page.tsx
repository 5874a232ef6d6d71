import type { DoneCriterion, Overview, RunSummary, RunView, Tone } from '../server/views.ts';
import { Abandon } from './abandon.tsx';
import { Chart } from './chart.tsx';
import { useApi } from './data.ts';
import { Diff } from './diff.tsx';
import { counted, figure } from './format.ts';
import { Badge, Card, Findings, Mark, Notice, Pending, Time } from './parts.tsx';
import { RunRollback } from './rollback.tsx';
import { LINK } from './route.ts';
import { Steering } from './steering.tsx';
import { Timeline } from './timeline.tsx';

const FLAGS_SHOWN = 5;

const STATES: Record<DoneCriterion['state'], [Tone, string]> = {
  passed: ['good', 'Passed in the final audit'],
  failed: ['bad', 'Failed in the final audit'],
  judged: ['good', 'The reviewer judged it true'],
  vetoed: ['bad', 'The reviewer objects to the result'],
  pending: ['plain', 'Not verified'],
};

function Criteria({ run: { done, checks } }: { run: RunView }) {
  return (
    <Card title="Done when">
      <ul class="criteria">
        {done.map(({ id, type, text, state }) => (
          <li key={id}>
            <Mark tone={STATES[state][0]} />
            <div>
              {type === 'run' ? <code>{text}</code> : text}
              <small>{STATES[state][1]}</small>
            </div>
          </li>
        ))}
      </ul>
      <p class="checks quiet">
        {checks.length > 0
          ? 'After every round:'
          : "The policy has no checks, so only the contracts' commands are run."}
        {checks.map((check, at) => (
          <code key={at}>{check}</code>
        ))}
      </p>
    </Card>
  );
}

interface Props {
  overview: Overview;
  summary: RunSummary;
  tab: 'timeline' | 'changes';
}

export function RunPage({ overview, summary, tab }: Props) {
  const { id, status } = summary;
  const { data: run, error } = useApi<RunView>(`runs/${id}`, summary.version);
  const isLatest = overview.runs[0]?.id === id;
  const idle = isLatest && !overview.driver;
  const rounds = run?.timeline.filter((item) => item.kind === 'round') ?? [];
  const passes = rounds.filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack).length;
  return (
    <>
      <header class="heading">
        <div class="title">
          <h1>{summary.goal}</h1>
          <Badge state={isLatest && overview.driver && status === 'open' ? 'running' : status} />
        </div>
        {idle && (
          <div class="actions">
            {run && <RunRollback run={run} />}
            {status !== 'complete' && status !== 'abandoned' && <Abandon id={id} />}
          </div>
        )}
        {run && (
          <p class="facts">
            <span>
              {figure(passes)} of {counted(rounds.length, 'round')} passed
            </span>
            {run.outcome && <span>{run.outcome}</span>}
            <span>
              opened <Time at={run.openedAt} />
            </span>
            {run.branch && <span>on {run.branch}</span>}
            <span>run {id}</span>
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
      {!run && <Pending error={error} />}
      {run && (
        <div class={`columns ${tab}-tab`}>
          <div class="lead">{isLatest && <Steering overview={overview} run={run} />}</div>
          <aside>
            <Card title="Request">
              <p class="said request">{run.request}</p>
            </Card>
            <Criteria run={run} />
            <Card title="Tests by round">
              <Chart id={id} rounds={rounds} />
            </Card>
            {run.flagged > 0 && (
              <Card title={`Flags (${figure(run.flagged)})`}>
                <Findings tone="flag" texts={run.flags.slice(-FLAGS_SHOWN)} />
                {run.flagged > FLAGS_SHOWN && <p class="quiet">These are the latest. The timeline has them all.</p>}
              </Card>
            )}
          </aside>
          <div class="body">
            <nav class="tabs" aria-label="Views of this run">
              <a href={LINK.run(id)} aria-current={tab === 'timeline' ? 'page' : undefined}>
                Timeline
              </a>
              <a href={LINK.changes(id)} aria-current={tab === 'changes' ? 'page' : undefined}>
                All changes
              </a>
            </nav>
            {tab === 'timeline' ? (
              <Timeline run={run} />
            ) : (
              <>
                <p class="quiet">
                  From the run's start to its latest checkpoint. Work that has not passed is left out.
                </p>
                <Diff key={run.checkpoint} id={id} />
              </>
            )}
          </div>
        </div>
      )}
    </>
  );
}
