// What a person must know of a run before anything else: what is not verified, and what was flagged.

import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import type { Tone } from '../server/call-views.ts';
import type { RunView } from '../server/run-view.ts';
import { figure } from './format.ts';
import { Findings, Mark, Unfold, Words } from './parts.tsx';
import { useKept } from './place.ts';
import { LINK } from './route.ts';

type DoneCriterion = RunView['done'][number];

/** As in the style sheet. A narrow page shows fewer, and only the start of each. */
const ITEMS_SHOWN = 6;

const STATES: Record<DoneCriterion['state'], [Tone, string]> = {
  passed: ['good', 'Passed in the final audit'],
  failed: ['bad', 'Failed in the final audit'],
  judged: ['good', 'The reviewer judged it true'],
  vetoed: ['bad', 'The reviewer objects to the result'],
  pending: ['plain', 'Not verified'],
};

interface Props {
  title: string;
  remark?: string;
  amount: number;
  /** It shows all its items, whatever the user left it at. */
  whole?: boolean;
  children: ComponentChildren;
}

function Digest({ title, remark, amount, whole, children }: Props) {
  const [open, set] = useKept(`digest ${title}`, false);
  useLayoutEffect(() => void (whole && set(true)), [whole]);
  return (
    <section class={`card digest ${open ? 'whole' : 'brief'} ${amount > ITEMS_SHOWN ? 'long' : ''}`} aria-label={title}>
      <header>
        <h2>
          {title} <small>{remark}</small>
        </h2>
        <Unfold {...{ open, set }} label="Show all" />
      </header>
      {children}
    </section>
  );
}

export function Criteria({ run: { done, checks } }: { run: RunView }) {
  const isMet = ({ state }: DoneCriterion) => STATES[state][0] === 'good';
  const [unmet, met] = [done.filter((item) => !isMet(item)), done.filter(isMet)];
  const remark = unmet.length > 0 ? `${figure(unmet.length)} of ${figure(done.length)} unmet` : undefined;
  return (
    <Digest title="Done when" remark={remark} amount={done.length}>
      <ul class="criteria">
        {[...unmet, ...met].map(({ id, type, text, state, byUser }) => (
          <li key={id}>
            <Mark tone={STATES[state][0]} />
            <div>
              {type === 'run' ? <code>{text}</code> : <bdi>{text}</bdi>}
              <small>
                {STATES[state][1]}
                {byUser && '. You required it.'}
              </small>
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
    </Digest>
  );
}

const ITEM_TONES = { open: 'plain', dropped: 'warn', done: 'good' } as const;

function ItemState({
  run,
  item: { state, round, alreadyMet, unclosed },
}: {
  run: string;
  item: RunView['plan']['items'][number];
}) {
  if (state !== 'done') return unclosed ? 'closed by no round' : state;
  return round === null ? (
    'you ticked it'
  ) : (
    <a href={LINK.round(run, round)}>
      closed by round {round}
      {alreadyMet && ' as already met'}
    </a>
  );
}

/** `shown`: the item that a link has led to. */
export function Plan({ run: { id, plan }, shown }: { run: RunView; shown?: string }) {
  useEffect(() => document.querySelector('.criteria > [aria-current]')?.scrollIntoView({ block: 'center' }), [shown]);
  if (!plan.progress) return null;
  const items = Object.keys(ITEM_TONES).flatMap((wanted) => plan.items.filter(({ state }) => state === wanted));
  return (
    <Digest title="Plan" remark={`${plan.progress} done`} amount={items.length} whole={shown !== undefined}>
      <ul class="criteria">
        {items.map((item) => (
          <li key={item.id} aria-current={item.id === shown || undefined}>
            <Mark tone={ITEM_TONES[item.state]} />
            <div>
              <bdi>
                <Words text={item.text} />
              </bdi>
              <small>
                {item.id}
                {item.by === 'manager' && ", the manager's"}: <ItemState run={id} item={item} />
                {item.under && <bdi> · {item.under}</bdi>}
              </small>
            </div>
          </li>
        ))}
      </ul>
    </Digest>
  );
}

export function RunFlags({ run: { flags, flagged } }: { run: RunView }) {
  if (flagged === 0) return null;
  return (
    <Digest title={`Flags (${figure(flagged)})`} amount={flagged}>
      <Findings tone="flag" texts={flags.toReversed()} />
      {flagged > flags.length && <p class="quiet">These are the latest. The timeline has them all.</p>}
    </Digest>
  );
}

export function ReviewFindings({ run: { findings, findingsTitle } }: { run: RunView }) {
  if (findings.length === 0) return null;
  return (
    <Digest title={findingsTitle} amount={findings.length}>
      <Findings tone="warn" texts={findings} />
    </Digest>
  );
}
