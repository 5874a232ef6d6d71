import type { RoundItem } from '../server/views.ts';
import { figure } from './format.ts';
import { LINK } from './route.ts';

const MAX_BARS = 60;

/** Of several rounds that share a bar, the one with most failing tests, so that no failure is averaged away. */
function worst(rounds: RoundItem[]): RoundItem {
  return rounds.reduce((kept, round) => ((round.tests?.failed ?? -1) >= (kept.tests?.failed ?? -1) ? round : kept));
}

function describe({ n, tests }: RoundItem): string {
  if (!tests) return `Round ${n}: no test results`;
  return `Round ${n}: ${figure(tests.passed)} passing, ${figure(tests.failed)} failing, ${figure(tests.skipped)} skipped`;
}

export function Chart({ id, rounds }: { id: string; rounds: RoundItem[] }) {
  if (!rounds.some(({ tests }) => tests)) {
    return <p class="quiet">No results yet. They come from checks that use a known test runner, or JUnit or TAP.</p>;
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
          <a key={round.n} href={LINK.round(id, round.n)} title={describe(round)} tabIndex={-1}>
            {(['passed', 'skipped', 'failed'] as const).map((kind) => {
              const amount = round.tests?.[kind];
              return amount ? <i key={kind} class={kind} style={{ height: `${(amount / top) * 100}%` }} /> : null;
            })}
            {numbered && <small aria-hidden="true">{round.n}</small>}
          </a>
        ))}
      </div>
      <div class="axis">
        {!numbered && <small>Round 1</small>}
        {!numbered && <small>{figure(rounds.length)}</small>}
      </div>
      <figcaption>
        <span class="passed">Passing</span>
        <span class="failed">Failing</span>
        <span class="skipped">Skipped</span>
        {width > 1 && <p>Each bar is the worst of {width} rounds.</p>}
      </figcaption>
    </figure>
  );
}
