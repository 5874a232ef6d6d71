import type { ComponentChildren } from 'preact';
import type { Usage } from '../../report/usage.ts';
import type { RunView, UsageView } from '../server/run-view.ts';
import type { RoundItem } from '../server/timeline.ts';
import { Calls } from './calls.tsx';
import { useApi } from './data.ts';
import { figure, wholeSeconds } from './format.ts';
import { Mark, Pending, TONES } from './parts.tsx';
import { LINK } from './route.ts';

const ROLES = { manager: 'Manager', executor: 'Executor', reviewer: 'Reviewer' } as const;

function Row({ usage, children }: { usage: Usage; children: ComponentChildren }) {
  const amounts = [...(Object.keys(ROLES) as (keyof typeof ROLES)[]).map((role) => usage.roles[role]), usage];
  return (
    <tr>
      <th scope="row">{children}</th>
      {amounts.map(({ tokens, seconds }, at) => (
        <td key={at}>
          {tokens + seconds > 0 ? figure(tokens) : '–'}
          {tokens + seconds > 0 && <small>{wholeSeconds(seconds)}</small>}
        </td>
      ))}
    </tr>
  );
}

function Table({ id, rounds, usage }: { id: string; rounds: RoundItem[]; usage: UsageView }) {
  return (
    <table class="usage" aria-label="Tokens and time">
      <thead>
        <tr>
          <td />
          {[...Object.values(ROLES), 'All'].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        <Row usage={usage.run}>Whole run</Row>
        {usage.outside.tokens > 0 && <Row usage={usage.outside}>Outside rounds</Row>}
        {rounds
          .slice(0, usage.rounds.length)
          .toReversed()
          .map(({ n, verdict, rolledBack }) => (
            <Row key={n} usage={usage.rounds[n - 1] as Usage}>
              <a href={LINK.round(id, n)}>
                <Mark tone={TONES[verdict]} /> Round {n}
              </a>
              {rolledBack && <small>rolled back</small>}
            </Row>
          ))}
      </tbody>
    </table>
  );
}

export function UsageTab({ run, rounds, version }: { run: RunView; rounds: RoundItem[]; version: string }) {
  const { data, error } = useApi<UsageView>(`runs/${run.id}/usage`, version);
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Calls calls={data.calls} />
      {data.calls.length > 0 && data.inSessions > 0 && (
        <p class="quiet">Your own sessions used {figure(data.inSessions)} tokens more.</p>
      )}
      <section class="stack" aria-label="Tokens and time">
        <h2>Tokens and time</h2>
        {data.run.tokens > 0 ? (
          <Table id={run.id} rounds={rounds} usage={data} />
        ) : (
          <p class="quiet">Nothing is on record for this run.</p>
        )}
        <small>Tokens are uncached input plus output. An executor's time includes the audit of its work.</small>
      </section>
    </>
  );
}
