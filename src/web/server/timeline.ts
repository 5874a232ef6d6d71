import type { Call } from '../../journal/calls.ts';
import type { Entry, Pause } from '../../journal/events.ts';
import { hasPassed } from '../../journal/results.ts';
import { type Round, roundList } from '../../journal/state.ts';
import { type Amount, usageOf } from '../../journal/usage.ts';
import { workersOf } from '../../journal/workers.ts';
import type { History } from '../../project/store.ts';
import { describeOutcome, isAllGreen } from '../../report/describe.ts';
import { describeWorker, describeWorkers } from '../../report/workers.ts';
import { capitalised, clip, count } from '../../system/text.ts';
import { galleryOf } from './artifacts.ts';
import { failingOf, testsOf } from './audit-view.ts';
import { callEvents } from './call-views.ts';
import type { EventItem, RoundItem, Tone } from './views.ts';

type Item = RoundItem | EventItem;

const LINES_SHOWN = 3;
const ITEMS_SHOWN = 10;
const LINE_LENGTH = 240;

export function roundItem(round: Round, { tokens, seconds }: Amount): RoundItem {
  const { n, verdict, reasons, flags, startedAt, endedAt, audit } = round;
  return {
    ...{ kind: 'round', n, verdict, reasons, flags, startedAt, endedAt },
    step: round.contract.step,
    outcome: verdict === 'pass' && audit && !isAllGreen(audit) ? capitalised(describeOutcome(audit)) : null,
    changed: (audit?.own ?? audit)?.changed ?? null,
    onTop: audit?.own !== undefined,
    usage: { tokens, seconds },
    abridged: false,
    tests: audit ? testsOf(audit) : null,
    failing: audit ? failingOf(audit) : [],
    auditing: round.auditor !== null,
    rolledBack: Boolean(round.rolledBack),
  };
}

/** A thousand rounds travel in one answer, so each brings only what its row shows. */
function abridge(item: RoundItem, { audit }: Round): RoundItem {
  const { step, reasons, flags, failing } = item;
  const briefly = (texts: string[]) => texts.slice(0, LINES_SHOWN).map((text) => clip(text, LINE_LENGTH));
  const isLong = (texts: string[]) => texts.length > LINES_SHOWN || texts.some((text) => text.length > LINE_LENGTH);
  return {
    ...{
      ...item,
      step: clip(step, LINE_LENGTH),
      reasons: briefly(reasons),
      flags: briefly(flags),
      failing: briefly(failing),
    },
    abridged: [reasons, flags, failing].some(isLong) || Boolean(audit?.failures.some(({ items }) => items)),
  };
}

/** Some names, out of `total`. */
const someOf = (names: string[], total: number): string =>
  `${names.join(', ')}${total > names.length ? ` and ${total - names.length} more` : ''}`;

const PAUSES: Partial<Record<Pause['cause'], string>> = {
  ask: 'The manager asked',
  blocked: 'The manager claims it is blocked',
};

function happening(entry: Entry): [Tone, title: string, ...details: string[]] | undefined {
  switch (entry.type) {
    case 'opened':
      return ['plain', 'Run opened'];
    case 'said':
      return ['live', 'You said', entry.text];
    case 'noted':
      return ['live', 'You left a note', entry.text];
    case 'required':
      return ['live', 'You required that this pass', ...entry.done.map(({ text }) => `\`${text}\``)];
    case 'user-changes':
      return ['plain', `You changed ${count(entry.changed, 'file')}`, someOf(entry.paths, entry.changed)];
    case 'planned': {
      const { changed } = entry.revision;
      const ids = someOf(
        changed.slice(0, ITEMS_SHOWN).map(({ id }) => id),
        changed.length,
      );
      return entry.by === 'user' ? ['plain', 'You changed the plan', ids || 'Its order'] : undefined;
    }
    case 'policy-changed':
      return ['plain', 'You changed the policy', entry.keys.join(', ')];
    case 'retired':
      return ['warn', 'Criteria retired', ...entry.retire.map(({ subject, reason }) => `${subject}: ${reason}`)];
    case 'waived':
      return [
        'warn',
        'Waivers for the final audit',
        ...entry.waivers.map(({ subject, reason }) => `${subject}: ${reason}`),
      ];
    case 'final-audit': {
      const { audit } = entry;
      if (audit.cannotRun) return ['warn', 'The final audit could not run', audit.cannotRun];
      if (hasPassed(audit)) return [isAllGreen(audit) ? 'good' : 'warn', `Final audit: ${describeOutcome(audit)}`];
      const [first, ...others] = audit.failures.map(({ text }) => clip(text, LINE_LENGTH));
      return ['bad', `The final audit failed${others.length > 0 ? ` in ${others.length + 1} ways` : ''}`, first ?? ''];
    }
    case 'reviewed': {
      const { verdict, findings } = entry.review;
      if (verdict === 'unreviewed') return ['warn', 'The review gave no verdict', ...findings];
      return [verdict === 'pass' ? 'good' : 'bad', `The reviewer's judgement: ${verdict}`, ...findings];
    }
    case 'paused':
      return ['warn', PAUSES[entry.pause.cause] ?? 'Run paused', entry.pause.why];
    case 'rolled-back': {
      const { move, to, changed, dropped, regained } = entry;
      const effects = [
        `${count(changed, 'file')} changed`,
        dropped.length > 0 && `took back ${roundList(dropped)}`,
        regained.length > 0 && `brought back ${roundList(regained)}`,
      ];
      const who = move === 'contract' ? 'The manager' : 'You';
      return ['warn', `${who} took the tree to ${to}`, effects.filter(Boolean).join('; ')];
    }
    case 'resumed':
      return ['plain', 'Run resumed'];
    case 'reopened':
      return ['plain', 'Run reopened'];
    case 'completed':
      return ['good', 'Run complete'];
    case 'abandoned':
      return ['warn', 'Run abandoned', entry.why];
    default:
      return undefined;
  }
}

function journalItems({ rounds, entries }: History): Item[] {
  const usage = usageOf(entries);
  const workers = workersOf({ rounds, entries });
  let started = 0;
  let reviews = 0;
  let audits = 0;
  let passedOn: string | undefined;
  return entries.flatMap((entry): Item[] => {
    const round = entry.type === 'started' && rounds[started++];
    if (entry.type === 'started' || entry.type === 'reopened' || entry.type === 'rolled-back') passedOn = undefined;
    if (round) {
      const by = workers.run.executor.length > 1 ? describeWorkers(workers.round(round.n).executor) : undefined;
      return [{ ...abridge(roundItem(round, usage.round(round.n)), round), by }];
    }
    const [tone, title = '', ...details] = happening(entry) ?? [];
    const audit = entry.type === 'final-audit' ? ++audits : undefined;
    if (entry.type === 'final-audit') {
      // The audit that follows a review only confirms the one before it.
      const earlier = passedOn;
      passedOn = hasPassed(entry.audit) ? entry.audit.tree : undefined;
      if (passedOn && passedOn === earlier) return [];
    }
    const taken = entry.type === 'reviewed' ? entry.review.artifacts : undefined;
    const screenshots = taken && galleryOf('the review', taken);
    const reviewer = entry.type === 'reviewed' && workers.reviews[reviews++];
    const by = reviewer ? describeWorker(reviewer) : undefined;
    return tone ? [{ kind: 'event', at: entry.at, tone, title, details, audit, screenshots, by }] : [];
  });
}

/** Rounds, each where it started, among the other events that a user would want to see. Oldest first. */
export function timelineOf(history: History, calls: Call[]): Item[] {
  const items = journalItems(history);
  // Placed one by one, since the journal's order holds whatever the clock has done.
  for (const event of callEvents(calls)) {
    const before = items.findLastIndex((item) => (item.kind === 'round' ? item.startedAt : item.at) <= event.at);
    items.splice(before + 1, 0, event);
  }
  return items;
}
