// A run's state, made by folding events in memory: for tests of the pure decisions.

import { parseContract } from '../../src/config/contract.ts';
import { parsePolicy } from '../../src/config/policy.ts';
import { newDoneCriteria } from '../../src/journal/criteria.ts';
import { fold } from '../../src/journal/fold.ts';

export const TURN = { session: 'ours', id: 'turn-1', dir: '', host: null };
export const DEADLINE = 1000;

export const contractOf = (more = '') => parseContract(`step: Do it\naccept: check it\n${more}`);

export const checkpointOf = (tree) => ({ tree, commit: `commit of ${tree}` });

export const auditOf = (more = {}) => ({
  ...{ tree: 'work', changes: [], changed: 1, results: [], failures: [], flags: [], byproducts: [] },
  ...more,
});

export const after = (run, ...events) =>
  events.flat().reduce((state, event) => fold(state, { ...event, at: '2026-01-01T00:00:00.000Z' }), run);

export const opening = (policy = '') => ({
  ...{ type: 'opened', id: '1-a', goal: 'The goal', request: 'Do it', earlier: [], dir: '', branch: 'main', flags: [] },
  baseline: checkpointOf('start'),
  policy: parsePolicy(policy),
  done: newDoneCriteria([{ type: 'run', text: 'check all' }], [], 0, { round: 0, dir: '', spoken: 0 }),
});

export const opened = (policy = '') => after(null, opening(policy));

export const sealing = (contract = contractOf()) => ({
  type: 'sealed',
  seal: { contract, name: 'name', turn: TURN, flags: [] },
  byproducts: [],
});

export const starting = (contract = contractOf()) => [
  sealing(contract),
  { type: 'started', agent: 'executor', transcript: null, deadline: DEADLINE },
];

/** The events of round `n`, which leaves the tree `tree-n`. */
export function round(n, verdict, contract = contractOf()) {
  const audit = auditOf({ tree: `tree-${n}`, failures: verdict === 'pass' ? [] : [{ text: 'it failed' }] });
  const saved = checkpointOf(audit.tree);
  return [...starting(contract), { type: 'ended', n, verdict, reasons: [], audit, saved, strike: verdict !== 'pass' }];
}

export const said = { type: 'said', text: 'Go on.' };

export const typesOf = ({ events }) => events.map(({ type }) => type);
