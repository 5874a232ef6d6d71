import type { RoundView } from '../server/round-view.ts';
import type { RunView } from '../server/run-view.ts';
import type { EventItem, RoundItem } from '../server/timeline.ts';
import { useApi } from './data.ts';
import { counted, figure, tokens } from './format.ts';
import { Gallery } from './gallery.tsx';
import { Badge, Elapsed, Findings, Mark, Names, Pending, Tests, Time, TONES, Unfold, Words } from './parts.tsx';
import { useKept } from './place.ts';
import { LINK } from './route.ts';

const ROWS_A_PAGE = 50;

type Item = RoundItem | EventItem;

export const hasMissed = ({ verdict }: RoundItem): boolean => !['pass', 'running', 'reported'].includes(verdict);

const FILTERS = {
  All: () => true,
  'Not passed': (item: Item) => (item.kind === 'round' ? hasMissed(item) : item.tone === 'bad'),
  Flagged: (item: Item) => item.kind === 'round' && !item.rolledBack && item.flags.length > 0,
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
  const { changed, onTop, usage } = round;
  return (
    <p class="facts">
      <Time at={round.startedAt} />
      <Elapsed from={round.startedAt} to={round.endedAt} />
      {round.by && <bdi>by {round.by}</bdi>}
      {usage.tokens > 0 && <span>{tokens(usage.tokens)}</span>}
      {changed !== null && (
        <span>
          {counted(changed, 'file')}
          {onTop && ', on top of earlier work'}
        </span>
      )}
      {round.tests && <Tests tests={round.tests} />}
    </p>
  );
}

export function Closed({ id, round: { closed } }: { id: string; round: RoundItem }) {
  if (closed.length === 0) return null;
  return (
    <p class="facts">
      {closed.map((item, at) => (
        <span key={item.id}>
          {at === 0 && 'Closed '}
          <a href={LINK.item(id, item.id)}>
            {item.id} <bdi>{item.text}</bdi>
          </a>
        </span>
      ))}
    </p>
  );
}

/** `lists`: what each reason names only the first few of. */
function Remarks({ round, lists = [] }: { round: RoundItem; lists?: string[][] }) {
  return (
    <>
      <Findings tone={TONES[round.verdict]} texts={round.reasons} />
      {lists.map((names, at) => (
        <Names key={at} label="In full" names={names} whole />
      ))}
      {round.outcome && <Findings tone="warn" texts={[round.outcome]} />}
      <Names label="Failing tests" names={round.failing} whole />
      <Findings tone="flag" texts={round.flags} />
    </>
  );
}

function AllRemarks({ id, round }: { id: string; round: RoundItem }) {
  const { data, error } = useApi<RoundView>(`runs/${id}/rounds/${round.n}`, `${round.verdict} ${round.flags.length}`);
  const lists = data?.audit?.failures.map(({ items = [] }) => items);
  return error ? <Pending error={error} /> : <Remarks round={data ?? round} lists={lists} />;
}

function RoundRow({ id, round }: { id: string; round: RoundItem }) {
  const [whole, setWhole] = useKept(`${id}/${round.n}/whole`, false);
  const unlisted = (round.tests?.failed ?? 0) > round.failing.length;
  return (
    <li class={round.rolledBack ? 'round undone' : 'round'}>
      <Mark tone={TONES[round.verdict]} />
      <div class="card">
        <div class="title">
          <a href={LINK.round(id, round.n)}>
            <span class="number">Round {round.n}</span>{' '}
            <bdi>
              <Words text={round.step} />
            </bdi>
          </a>
          <Verdict round={round} />
        </div>
        <RoundFacts round={round} />
        <Closed id={id} round={round} />
        {whole ? <AllRemarks id={id} round={round} /> : <Remarks round={round} />}
        {round.abridged && (
          <Unfold
            {...{ open: whole, set: setWhole }}
            label={unlisted ? `Show all ${counted(round.tests?.failed ?? 0, 'failing test')}` : 'Show all'}
          />
        )}
      </div>
    </li>
  );
}

function EventRow({ id, event }: { id: string; event: EventItem }) {
  const { tone, title, at, details, audit, screenshots, by, rolledBack } = event;
  const [open, setOpen] = useKept(`${id}/${at}/screenshots`, false);
  return (
    <li class="event">
      <Mark tone={tone} />
      <div>
        <div class="title">
          {audit ? <a href={LINK.audit(id, audit)}>{title}</a> : <span>{title}</span>}
          {rolledBack && <span class="badge plain">rolled back</span>}
          <Time at={at} />
        </div>
        {by && (
          <p class="facts">
            <bdi>by {by}</bdi>
          </p>
        )}
        {details.map((text, index) => (
          <p class="said" key={index}>
            <Words text={text} />
          </p>
        ))}
        {screenshots && <Unfold {...{ open, set: setOpen }} label="Show its screenshots" />}
        {screenshots && open && <Gallery id={id} gallery={screenshots} caption="What the reviewer saw" />}
      </div>
    </li>
  );
}

export function Timeline({ run: { id, timeline } }: { run: RunView }) {
  const [filter, setFilter] = useKept<keyof typeof FILTERS>(`${id}/filter`, 'All');
  const [limit, setLimit] = useKept(`${id}/limit`, ROWS_A_PAGE);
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
