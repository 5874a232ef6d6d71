import type { AuditView } from '../server/audit-view.ts';
import type { Overview } from '../server/overview.ts';
import type { RoundView } from '../server/round-view.ts';
import type { RunSummary } from '../server/runs.ts';
import { Commands, Failures } from './audit.tsx';
import { useApi } from './data.ts';
import { Diff, LiveDiff } from './diff.tsx';
import { counted } from './format.ts';
import { Gallery } from './gallery.tsx';
import { Now } from './now.tsx';
import { Badge, Card, Findings, Notice, Pending, Words } from './parts.tsx';
import { RoundRollback } from './rollback.tsx';
import { LINK } from './route.ts';
import { Closed, RoundFacts, Verdict } from './timeline.tsx';

function Contract({
  contract: { accept, done, scope, context, waivers, retire, from, commit },
}: Pick<RoundView, 'contract'>) {
  const conditions = (list: typeof accept) =>
    list.map(({ type, text }, at) => (
      <dd key={at}>
        {type === 'run' ? (
          <code>{text}</code>
        ) : (
          <>
            To judge: <bdi>{text}</bdi>
          </>
        )}
      </dd>
    ));
  const paths = (list: string[]) => list.map((path, at) => <dd key={at}>{<code>{path}</code>}</dd>);
  const excuses = (list: typeof waivers) =>
    list.map(({ subject, reason }, at) => (
      <dd key={at}>
        <code>{subject}</code> <bdi>{reason}</bdi>
      </dd>
    ));
  const rows = Object.entries({
    Accept: conditions(accept),
    'Done when': conditions(done),
    Scope: paths(scope),
    'Read first': paths(context),
    'May change': excuses(waivers),
    From: from === 'verified' ? [<dd key={from}>The last checkpoint, with the failed work set aside</dd>] : [],
    Retires: excuses(retire),
    Commit: commit
      ? [
          <dd key="commit" class="said">
            {commit}
          </dd>,
        ]
      : [],
  }).filter(([, entries]) => entries.length > 0);
  if (rows.length === 0) return null;
  return (
    <Card title="Contract">
      <dl class="terms">
        {rows.map(([name, entries]) => (
          <div key={name}>
            <dt>{name}</dt>
            {entries}
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Flags({ flags }: { flags: string[] }) {
  if (flags.length === 0) return null;
  return (
    <Card title="Flags">
      <Findings tone="flag" texts={flags} />
    </Card>
  );
}

function Shown({ audit: { outcome, facts } }: { audit: AuditView }) {
  if (!outcome && facts.length === 0) return null;
  return (
    <Card title="What the audit showed">
      <Findings tone="plain" texts={[...(outcome ? [outcome] : []), ...facts]} />
    </Card>
  );
}

function Artifacts({ id, audit: { galleries }, caption }: { id: string; audit: AuditView; caption: string }) {
  return (
    <>
      {galleries.map((gallery) => (
        <Card key={gallery.label} title={`Left by ${gallery.label}`}>
          <Gallery {...{ id, gallery, caption }} />
        </Card>
      ))}
    </>
  );
}

function Crumbs({ run, n }: { run: RunSummary; n?: number }) {
  return (
    <nav class="crumbs" aria-label="Rounds">
      <a href={LINK.run(run.id)}>
        ← <bdi>{run.goal}</bdi>
      </a>
      {n !== undefined && n > 1 && <a href={LINK.round(run.id, n - 1)}>Previous</a>}
      {n !== undefined && n < run.rounds && <a href={LINK.round(run.id, n + 1)}>Next</a>}
    </nav>
  );
}

function Changes({ id, round: { n, verdict, commit, left, inherited } }: { id: string; round: RoundView }) {
  const Own = verdict === 'running' ? LiveDiff : Diff;
  if (!left)
    return <Notice tone="plain" text="Its files were never saved, so its changes cannot be told from later ones." />;
  return (
    <>
      <section class="stack" aria-label="Changes">
        <h2>
          {verdict === 'running' ? 'Changes so far' : 'Changes'}{' '}
          {commit && (
            <small>
              {verdict === 'pass' ? 'checkpoint' : 'attempt kept as'} <code>{commit.slice(0, 10)}</code>
            </small>
          )}
          {!commit && (
            <small>
              not audited
              {verdict !== 'running' && left === 'present' && ', and without the files that have changed since'}
            </small>
          )}
        </h2>
        <Own id={id} query={`round=${n}&part=own`} />
      </section>
      {inherited && (
        <section class="stack" aria-label="Earlier work">
          <h2>
            Earlier work <small>{inherited}</small>
          </h2>
          <p class="quiet">
            These changes were in the files, unverified, when this round began.
            {verdict === 'pass' && ' Its audit covered what remained of them, and its checkpoint holds that too.'}
          </p>
          <Diff id={id} query={`round=${n}&part=earlier`} />
        </section>
      )}
    </>
  );
}

function Round({ id, round, overview }: { id: string; round: RoundView; overview: Overview }) {
  const { n, verdict, audit } = round;
  const idle = overview.runs[0]?.id === id && !overview.driver;
  const unexplained = round.reasons.filter(
    (reason) => !audit?.reasons.includes(reason) && !audit?.failures.some(({ text }) => text === reason),
  );
  return (
    <>
      <header class="heading">
        <div class="title">
          <h1>Round {n}</h1>
          <Verdict round={round} />
        </div>
        {idle && verdict === 'pass' && (
          <div class="actions">
            <RoundRollback id={id} round={n} />
          </div>
        )}
        <p class="said step">
          <Words text={round.step} />
        </p>
        <RoundFacts round={round} />
        <Closed id={id} round={round} />
        <p class="facts">
          <bdi>{round.workers}</bdi>
        </p>
      </header>
      {verdict === 'running' && overview.activity && (
        <div class="card">
          <Now overview={overview} />
        </div>
      )}
      {unexplained.length > 0 && <Notice tone="warn" title="Why it ended" text={unexplained.join('\n')} />}
      {audit && <Failures id={id} audit={audit} />}
      {audit && <Shown audit={audit} />}
      <Flags flags={round.flags} />
      {audit && <Artifacts id={id} audit={audit} caption={`Round ${n}${round.rolledBack ? ', rolled back' : ''}`} />}
      <div class="pair">
        <Contract contract={round.contract} />
        {round.claim && (
          <Card title="The executor's claim (not evidence)">
            <p class="said request">{round.claim}</p>
            {round.repairs > 0 && <p class="quiet">Sent back to repair {counted(round.repairs, 'time')}.</p>}
          </Card>
        )}
      </div>
      {audit && <Commands id={id} audit={audit} />}
      {verdict !== 'reported' && <Changes key={verdict} id={id} round={round} />}
    </>
  );
}

export function RoundPage({ overview, run, n }: { overview: Overview; run: RunSummary; n: number }) {
  const { data, error } = useApi<RoundView>(`runs/${run.id}/rounds/${n}`, run.version);
  return (
    <>
      <Crumbs run={run} n={n} />
      {data ? <Round id={run.id} round={data} overview={overview} /> : <Pending error={error} />}
    </>
  );
}

export function AuditPage({ run, n }: { run: RunSummary; n: number }) {
  const { data: audit, error } = useApi<AuditView>(`runs/${run.id}/audits/${n}`);
  return (
    <>
      <Crumbs run={run} />
      {!audit && <Pending error={error} />}
      {audit && (
        <>
          <header class="heading">
            <div class="title">
              <h1>Final audit</h1>
              {audit.verdict === 'not-run' ? (
                <Badge state="interrupted" label="not run" />
              ) : (
                <Badge state={audit.verdict} />
              )}
            </div>
          </header>
          <Failures id={run.id} audit={audit} />
          <Shown audit={audit} />
          <Flags flags={audit.flags} />
          <Artifacts id={run.id} audit={audit} caption="Final audit" />
          <Commands id={run.id} audit={audit} />
        </>
      )}
    </>
  );
}
