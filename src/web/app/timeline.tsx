import { useState } from 'preact/hooks';
import type { EventItem, RoundItem, RunView } from '../server/views.ts';
import { counted, figure } from './format.ts';
import { Badge, Elapsed, FailingTests, Findings, Mark, Tests, Time, TONES, Words } from './parts.tsx';
import { LINK } from './route.ts';

const ROWS_A_PAGE = 50;

type Item = RoundItem | EventItem;

const FILTERS = {
  All: () => true,
  'Not passed': (item: Item) =>
    item.kind === 'round' ? !['pass', 'running', 'reported'].includes(item.verdict) : item.tone === 'bad',
  Flagged: (item: Item) => item.kind === 'round' && item.flags.length > 0,
};

export function Verdict({ round }: { round: RoundItem }) {
  return (
    <>
      <Badge state={round.verdict} label={round.auditing ? 'auditing' : undefined} />
      {round.rolledBack && <span class="badge plain">rolled back</span>}
    </>
  );
}

export function RoundFacts({ round }: { round: RoundItem }) {
  return (
    <p class="facts">
      <Time at={round.startedAt} />
      <Elapsed from={round.startedAt} to={round.endedAt} />
      {round.changed !== null && <span>{counted(round.changed, 'file')}</span>}
      {round.tests && <Tests tests={round.tests} />}
    </p>
  );
}

function RoundRow({ id, round }: { id: string; round: RoundItem }) {
  const tone = TONES[round.verdict];
  return (
    <li class={round.rolledBack ? 'round undone' : 'round'}>
      <Mark tone={tone} />
      <div class="card">
        <div class="title">
          <a href={LINK.round(id, round.n)}>
            <span class="number">Round {round.n}</span> <Words text={round.step} />
          </a>
          <Verdict round={round} />
        </div>
        <RoundFacts round={round} />
        <Findings tone={tone} texts={round.reasons} />
        {round.outcome && <Findings tone="warn" texts={[round.outcome]} />}
        <FailingTests names={round.failing} />
        <Findings tone="flag" texts={round.flags} />
      </div>
    </li>
  );
}

function EventRow({ id, event: { tone, title, at, details, audit } }: { id: string; event: EventItem }) {
  return (
    <li class="event">
      <Mark tone={tone} />
      <div>
        <div class="title">
          {audit ? <a href={LINK.audit(id, audit)}>{title}</a> : <span>{title}</span>}
          <Time at={at} />
        </div>
        {details.map((text, index) => (
          <p class="said" key={index}>
            <Words text={text} />
          </p>
        ))}
      </div>
    </li>
  );
}

export function Timeline({ run: { id, timeline } }: { run: RunView }) {
  const [filter, setFilter] = useState<keyof typeof FILTERS>('All');
  const [limit, setLimit] = useState(ROWS_A_PAGE);
  const rows = [...timeline.entries()].filter(([, item]) => FILTERS[filter](item)).reverse();
  return (
    <section aria-label="Timeline">
      <fieldset class="filters" aria-label="Show">
        {(Object.keys(FILTERS) as (keyof typeof FILTERS)[]).map((name) => (
          <button type="button" key={name} aria-pressed={name === filter} onClick={() => setFilter(name)}>
            {name}
          </button>
        ))}
      </fieldset>
      {rows.length === 0 && (
        <p class="quiet">{filter === 'Flagged' ? 'No round was flagged.' : 'Nothing has failed.'}</p>
      )}
      <ol class="timeline">
        {rows
          .slice(0, limit)
          .map(([key, item]) =>
            item.kind === 'round' ? (
              <RoundRow key={key} id={id} round={item} />
            ) : (
              <EventRow key={key} id={id} event={item} />
            ),
          )}
      </ol>
      {rows.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
          Show earlier ({figure(rows.length - limit)} more)
        </button>
      )}
    </section>
  );
}
