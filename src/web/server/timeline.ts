import type { Pause } from '../../journal/events.ts';
import { roundList } from '../../journal/state.ts';
import type { TestCounts } from '../../report/audit.ts';
import type { RoundReport } from '../../report/round.ts';
import type { RunReport, TimelineItem } from '../../report/run.ts';
import type { Amount } from '../../report/usage.ts';
import { describeWorker, describeWorkers } from '../../report/workers.ts';
import { capitalised, clip, count } from '../../system/text.ts';
import { type Gallery, galleryOf } from './audit-view.ts';
import { endingView, type Tone } from './call-views.ts';

export interface RoundItem
  extends Pick<
    RoundReport,
    'n' | 'step' | 'auditing' | 'verdict' | 'reasons' | 'flags' | 'startedAt' | 'endedAt' | 'closed'
  > {
  kind: 'round';
  /** For a PASS that is less than "checks passed", what it showed. */
  outcome: string | null;
  /** The files that it changed itself, and whether it did so on top of unverified work. */
  changed: number | null;
  onTop: boolean;
  usage: Amount;
  /** Its executor, on the timeline of a run that has had several. */
  by?: string;
  /** Whether its lists are cut short here. */
  abridged: boolean;
  tests: TestCounts | null;
  failing: string[];
  rolledBack: boolean;
}

/** Anything on the timeline that is not a round. */
export interface EventItem {
  kind: 'event';
  at: string;
  tone: Tone;
  title: string;
  details: string[];
  /** For a final audit, which of the run's it is. */
  audit?: number;
  /** For a review. */
  screenshots?: Gallery;
  /** For either: the work that it was about has been taken back. */
  rolledBack?: boolean;
  by?: string;
}

const LINES_SHOWN = 3;
const ITEMS_SHOWN = 10;
const LINE_LENGTH = 240;

export function roundItem(round: RoundReport): RoundItem {
  const { n, step, verdict, reasons, flags, startedAt, endedAt, auditing, audit, outcome, usage } = round;
  return {
    ...{ kind: 'round', n, step, verdict, reasons, flags, startedAt, endedAt, auditing },
    outcome: outcome && !audit?.allGreen ? capitalised(outcome) : null,
    changed: (audit?.own ?? audit)?.changed ?? null,
    onTop: audit?.own !== undefined,
    usage: { tokens: usage.tokens, seconds: usage.seconds },
    closed: round.closed,
    abridged: false,
    tests: audit?.tests ?? null,
    failing: audit?.failing ?? [],
    rolledBack: round.countsAs === 'rolled-back',
  };
}

/** A thousand rounds travel in one answer, so each brings only what its row shows. */
function abridged(round: RoundReport): RoundItem {
  const item = roundItem(round);
  const { step, reasons, flags, failing } = item;
  const briefly = (texts: string[]) => texts.slice(0, LINES_SHOWN).map((text) => clip(text, LINE_LENGTH));
  const isLong = (texts: string[]) => texts.length > LINES_SHOWN || texts.some((text) => text.length > LINE_LENGTH);
  return {
    ...item,
    ...{ step: clip(step, LINE_LENGTH), reasons: briefly(reasons), flags: briefly(flags), failing: briefly(failing) },
    closed: item.closed.map(({ id, text }) => ({ id, text: clip(text, 60) })),
    abridged: [reasons, flags, failing].some(isLong) || Boolean(round.audit?.failures.some(({ items }) => items)),
  };
}

/** Some names, out of `total`. */
const someOf = (names: string[], total: number): string =>
  `${names.join(', ')}${total > names.length ? ` and ${total - names.length} more` : ''}`;

const PAUSES: Partial<Record<Pause['cause'], string>> = {
  ask: 'The manager asked',
  blocked: 'The manager claims it is blocked',
};

function wordsFor(item: TimelineItem): [Tone, title: string, ...details: string[]] | undefined {
  switch (item.type) {
    case 'opened':
      return ['plain', 'Run opened'];
    case 'said':
      return ['live', item.quoted ? "You passed on others' text" : 'You said', item.text];
    case 'noted':
      return ['live', 'You left a note', item.text];
    case 'required':
      return ['live', 'You required that this pass', ...item.done.map(({ text }) => `\`${text}\``)];
    case 'user-changes':
      return ['plain', `You changed ${count(item.changed, 'file')}`, someOf(item.paths, item.changed)];
    case 'planned': {
      const changed = item.plan.items;
      const ids = someOf(
        changed.slice(0, ITEMS_SHOWN).map(({ id }) => id),
        changed.length,
      );
      return item.by === 'user' ? ['plain', 'You changed the plan', ids || 'Its order'] : undefined;
    }
    case 'policy-changed':
      return ['plain', 'You changed the policy', item.keys.join(', ')];
    case 'flagged':
      return ['warn', 'Flagged', item.flag];
    case 'retired':
      return ['warn', 'Criteria retired', ...item.retire.map(({ subject, reason }) => `${subject}: ${reason}`)];
    case 'waived':
      return [
        'warn',
        'Waivers for the final audit',
        ...item.waivers.map(({ subject, reason }) => `${subject}: ${reason}`),
      ];
    case 'final-audit': {
      const { verdict, reasons, outcome, allGreen } = item.audit;
      if (verdict === 'not-run') return ['warn', 'The final audit could not run', ...reasons];
      if (verdict === 'pass') return [allGreen ? 'good' : 'warn', `Final audit: ${outcome}`];
      const [first, ...others] = reasons.map((text) => clip(text, LINE_LENGTH));
      return ['bad', `The final audit failed${others.length > 0 ? ` in ${others.length + 1} ways` : ''}`, first ?? ''];
    }
    case 'reviewed': {
      const { verdict, findings } = item.review;
      if (verdict === 'unreviewed') return ['warn', 'The review gave no verdict', ...findings];
      return [verdict === 'pass' ? 'good' : 'bad', `The reviewer's judgement: ${verdict}`, ...findings];
    }
    case 'paused':
      return ['warn', PAUSES[item.pause.cause] ?? 'Run paused', item.pause.why];
    case 'rolled-back': {
      const { move, to, changed, dropped, regained } = item;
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
    case 'taken-back':
      return ['plain', 'You took your follow-up back'];
    case 'summed-up':
      return ['plain', "The manager's closing message (not evidence)", item.text];
    case 'off-branch':
      return ['warn', 'Not on the branch', item.why];
    case 'completed':
      return ['good', 'Run complete'];
    case 'abandoned':
      return ['warn', 'Run abandoned', item.why];
    case 'call-ended': {
      const { ending, question } = item.call;
      if (!ending) return undefined;
      const { tone, title, why } = endingView(ending);
      return question ? [tone, 'The manager asked', question] : [tone, title, ...(why ? [why] : [])];
    }
    default:
      return undefined;
  }
}

function eventItem(item: TimelineItem): EventItem | undefined {
  const [tone, title = '', ...details] = wordsFor(item) ?? [];
  if (!tone) return undefined;
  const event: EventItem = { kind: 'event', at: item.at, tone, title, details };
  if (item.type === 'final-audit') return { ...event, audit: item.n, rolledBack: item.rolledBack };
  if (item.type !== 'reviewed') return event;
  const { artifacts, by } = item.review;
  return {
    ...event,
    rolledBack: item.rolledBack,
    screenshots: artifacts && galleryOf('the review', artifacts),
    by: by ? describeWorker(by) : undefined,
  };
}

/** Rounds, each where it started, among the other events that a user would want to see. Oldest first. */
export function timelineView({ timeline, rounds, agents }: RunReport): (RoundItem | EventItem)[] {
  return timeline.flatMap((item): RoundItem | EventItem | [] => {
    const round = item.type === 'started' && rounds[item.n - 1];
    if (!round) return eventItem(item) ?? [];
    return { ...abridged(round), by: agents.executor.length > 1 ? describeWorkers(round.agents.executor) : undefined };
  });
}
