import type { RoundItem } from '../server/timeline.ts';
import { counted, figure } from './format.ts';
import { Mark, TONES } from './parts.tsx';
import { LINK } from './route.ts';
import { hasMissed } from './timeline.tsx';

const MAX_BARS = 60;

/** Of several rounds that share a bar, one that did not pass, with most failing tests: no failure is averaged away. */
function worst(rounds: RoundItem[]): RoundItem {
  const missed = rounds.filter(hasMissed);
  return (missed.length > 0 ? missed : rounds).reduce((kept, round) =>
    (round.tests?.failed ?? -1) >= (kept.tests?.failed ?? -1) ? round : kept,
  );
}

function describe({ n, tests, verdict }: RoundItem): string {
  const counts =
    tests && `${figure(tests.passed)} passing, ${figure(tests.failed)} failing, ${figure(tests.skipped)} skipped`;
  return `Round ${n}: ${counts ?? 'no test results'} (${verdict.toUpperCase()})`;
}

export function Chart({ id, rounds: all }: { id: string; rounds: RoundItem[] }) {
  const rounds = all.filter(({ rolledBack }) => !rolledBack);
  const undone =
    rounds.length < all.length && `Left out: ${counted(all.length - rounds.length, 'round')} that you rolled back.`;
  if (!rounds.some(({ tests }) => tests)) {
    return (
      <p class="quiet">
        {undone || 'No results yet. They come from checks that use a known test runner, or JUnit or TAP.'}
      </p>
    );
  }
  const width = Math.ceil(rounds.length / MAX_BARS);
  const bars = Array.from({ length: Math.ceil(rounds.length / width) }, (_, at) =>
    worst(rounds.slice(at * width, (at + 1) * width)),
  );
  const top = Math.max(1, ...bars.map(({ tests }) => (tests ? tests.passed + tests.failed + tests.skipped : 0)));
  const numbered = bars.length <= 12;
  return (
    <figure class="chart">
      <small>{figure(top)}</small>
      <div class={bars.length > 24 ? 'bars dense' : 'bars'}>
        {bars.map((round) => (
          // The timeline leads to the same rounds, so the keyboard is spared these stops.
          <a
            key={round.n}
            href={LINK.round(id, round.n)}
            title={describe(round)}
            class={hasMissed(round) ? 'missed' : undefined}
            tabIndex={-1}
          >
            {(['passed', 'skipped', 'failed'] as const).map((kind) => {
              const amount = round.tests?.[kind];
              return amount ? <i key={kind} class={kind} style={{ height: `${(amount / top) * 100}%` }} /> : null;
            })}
            {numbered && hasMissed(round) && !round.tests?.failed && <Mark tone={TONES[round.verdict]} />}
            {numbered && <small aria-hidden="true">{round.n}</small>}
          </a>
        ))}
      </div>
      <div class="axis">
        {!numbered && <small>Round {rounds[0]?.n}</small>}
        {!numbered && <small>{figure(rounds.at(-1)?.n ?? 0)}</small>}
      </div>
      <figcaption>
        <span class="passed">Passing</span>
        <span class="failed">Failing</span>
        <span class="skipped">Skipped</span>
        {bars.some(hasMissed) && <span class="missed">The round did not pass</span>}
        {width > 1 && <p>Each bar is the worst of {width} rounds.</p>}
        {undone && <p>{undone}</p>}
      </figcaption>
    </figure>
  );
}
