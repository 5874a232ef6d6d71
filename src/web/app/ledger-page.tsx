import type { Overview } from '../server/overview.ts';
import { bytes, figure } from './format.ts';
import { Notice } from './parts.tsx';

export function LedgerPage({ figures }: { figures: Overview['ledger'] }) {
  const { reuses, bytesSaved, bytesAdded, nudges, staleWarnings } = figures;
  const tiles = [
    ['Outputs reused', figure(reuses), 'Repeated commands answered with a pointer to output the model already had.'],
    ['Stale warnings', figure(staleWarnings), 'Times a model was told that what it had read has since changed.'],
    ['Nudges', figure(nudges), 'Times a model was told that it is repeating itself.'],
    ['Output saved', bytes(bytesSaved), 'What the pointers stood in for.'],
    ['Text added', bytes(bytesAdded), 'All that the ledger itself put before a model.'],
    ['Net saving', bytes(bytesSaved - bytesAdded), 'Saved less added. Below zero, the ledger cost more than it saved.'],
  ];
  return (
    <div class="narrow">
      <header class="heading">
        <h1>Ledger</h1>
        <p class="quiet">
          The ledger keeps track of what each agent has read and run. These are its totals for every session in this
          worktree, in a run or not.
        </p>
      </header>
      {Object.values(figures).every((amount) => amount === 0) && (
        <Notice tone="plain" text="It has had nothing to do yet. `ledger:` in the policy turns it on or off." />
      )}
      <dl class="tiles">
        {tiles.map(([name, value, meaning]) => (
          <div class="card" key={name}>
            <dt>{name}</dt>
            <dd class="value">{value}</dd>
            <dd class="quiet">{meaning}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
