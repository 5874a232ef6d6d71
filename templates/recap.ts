import { clip, clipBytes, count, defused, indent, lines, oneLine } from '../src/system/text.ts';
import { list } from './phrases.ts';
import { type PlanView, planRecap } from './plan.ts';

interface Recap {
  goal: string;
  earlier: string[];
  request: string;
  followUps: string[];
  done: string[];
  verified: { n: number; step: string }[];
  passes: number;
  plan?: PlanView;
  /** What is going on now: a pause, a live round, a review that is due. */
  situation: string[];
  setback?: string;
  /** Files that differ from the last checkpoint, in words; empty when none does. */
  moved: string;
}

/** What binds is given whole, or else sent for. Together with the rest it stays under 2,000 tokens. */
const BINDING_BYTES = 3000;

function binding({ earlier, request, followUps, done }: Recap): string {
  const quoted = (text: string) => indent(text, '> ');
  const whole = lines(
    earlier.length > 0 && 'Before the request the user said:',
    ...earlier.map(quoted),
    "The user's request:",
    quoted(request),
    followUps.length > 0 && 'Their follow-ups, all of which still hold:',
    ...followUps.map(quoted),
    list('Done when:', done),
  );
  if (Buffer.byteLength(whole) <= BINDING_BYTES) return whole;
  const parts = `${count(followUps.length, 'follow-up')} and the \`done\` criteria`;
  return lines(
    `The user's request, their ${parts} all bind you, and do not fit here. Before anything else, read all of them in .lh-state/verified.md. The request begins:`,
    clipBytes(quoted(request), 1200),
    followUps.length > 0 && 'The follow-ups begin:',
    clipBytes(lines(...followUps.map((text) => clipBytes(quoted(text), 300))), 1200),
  );
}

/** Each part has its own budget in bytes, however long the run is. */
export function recap(state: Recap): string {
  const short = (text: string, limit: number) => clipBytes(oneLine(text), limit);
  return lines(
    `[lh] A run is open, and you are its manager. Goal: ${short(state.goal, 200)}`,
    binding(state),
    state.passes === 0 && 'No round has passed yet.',
    list(
      `Verified rounds (${state.passes} in all):`,
      state.verified.slice(-4).map(({ n, step }) => `round ${n}: ${short(step, 110)}`),
    ),
    state.plan && planRecap(state.plan),
    state.setback && clipBytes(state.setback, 900),
    state.moved
      ? `The tree has moved since the last checkpoint, and these changes are unverified: ${short(state.moved, 300)}`
      : 'The tree is as it was at the last checkpoint.',
    ...state.situation.map((text) => short(text, 250)),
    'Every round and every finding is in .lh-state/verified.md.',
  );
}

/** They are other people's words. */
export const commitStyle = (subjects: string[]): string | undefined =>
  list(
    "[lh] Recent commit subjects here, as examples for a contract's `commit`:",
    subjects.map((subject) => JSON.stringify(clip(defused(subject), 72))),
  );

export const setback = (n: number, verdict: string, step: string, detail: string): string =>
  lines(`Round ${n} ended ${verdict.toUpperCase()} (${clipBytes(oneLine(step), 120)}):`, detail);

export const SITUATION = {
  paused: (why: string) => `The run is paused until the user's next message: ${why}`,
  live: (n: number, ours: boolean) =>
    ours
      ? `Round ${n} is running. Wait for it.`
      : `Another session is running round ${n}. Start no round and edit nothing.`,
  finalAuditFailed: (evidence: string) => `The final audit failed:\n${evidence}`,
  vetoed: (findings: string) => `The reviewer vetoed this tree:\n${findings}`,
  reviewDue: 'A review is due: spawn a fresh `lh_reviewer`.',
  userChanges: (paths: string) =>
    `[lh] The user changed files between turns; later rounds start from their version: ${paths}`,
  policyChanged: (keys: string[]) => `[lh] The user changed the policy (${keys.join(', ')}); it applies from now on.`,
  resumed: '[lh] The run is resumed. If this message is about it, go on with the next round.',
} as const;
