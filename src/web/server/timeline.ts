import type { Entry, Pause } from '../../run/journal/events.ts';
import type { History } from '../../run/journal/store.ts';
import { describeOutcome, isAllGreen } from '../../run/render/describe.ts';
import { hasPassed } from '../../run/results.ts';
import { roundList } from '../../run/state.ts';
import { capitalised, clip, count } from '../../system/text.ts';
import { failingOf, testsOf } from './audit-view.ts';
import type { EventItem, RoundItem, Tone } from './views.ts';

const LINES_SHOWN = 3;

export function roundItem(round: History['rounds'][number]): RoundItem {
  const { n, verdict, reasons, flags, startedAt, endedAt, audit } = round;
  return {
    ...{ kind: 'round', n, verdict, reasons, flags, startedAt, endedAt },
    step: round.contract.step,
    outcome: verdict === 'pass' && audit && !isAllGreen(audit) ? capitalised(describeOutcome(audit)) : null,
    changed: audit?.changed ?? null,
    tests: audit ? testsOf(audit) : null,
    failing: audit ? failingOf(audit) : [],
    auditing: round.auditor !== null,
    rolledBack: Boolean(round.rolledBack),
  };
}

/** A thousand rounds travel in one answer, so each brings only what its row shows. */
function briefly(texts: string[], shown = LINES_SHOWN): string[] {
  const lines = texts.slice(0, shown).map((text) => clip(text, 240));
  return texts.length > shown ? [...lines.slice(0, -1), `${lines.at(-1)} (and ${texts.length - shown} more)`] : lines;
}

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
    case 'user-changes':
      return ['plain', `You changed ${count(entry.changed, 'file')}`, ...briefly(entry.paths)];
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
      return [
        'bad',
        'The final audit failed',
        ...briefly(
          audit.failures.map(({ text }) => text),
          1,
        ),
      ];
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

/** Rounds, each where it started, among the other events that a user would want to see. Oldest first. */
export function timelineOf({ rounds, entries }: History): (RoundItem | EventItem)[] {
  let started = 0;
  let audits = 0;
  let passedOn: string | undefined;
  return entries.flatMap((entry): (RoundItem | EventItem)[] => {
    const round = entry.type === 'started' && rounds[started++];
    if (entry.type === 'started' || entry.type === 'reopened' || entry.type === 'rolled-back') passedOn = undefined;
    if (round) {
      const item = roundItem(round);
      const { step, reasons, flags, failing } = item;
      return [
        { ...item, step: clip(step, 240), reasons: briefly(reasons), flags: briefly(flags), failing: briefly(failing) },
      ];
    }
    const [tone, title = '', ...details] = happening(entry) ?? [];
    const audit = entry.type === 'final-audit' ? ++audits : undefined;
    if (entry.type === 'final-audit') {
      // The audit that follows a review only confirms the one before it.
      const earlier = passedOn;
      passedOn = hasPassed(entry.audit) ? entry.audit.tree : undefined;
      if (passedOn && passedOn === earlier) return [];
    }
    return tone ? [{ kind: 'event', at: entry.at, tone, title, details, audit }] : [];
  });
}
