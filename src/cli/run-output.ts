import { adoptionNotice } from '../loop/notices.ts';
import { localTime } from '../report/calls.ts';
import { ALL_GREEN } from '../report/describe.ts';
import type { Progress } from '../runner/progress.ts';
import { advice } from '../system/self.ts';
import { clip, count, lines, oneLine, plain } from '../system/text.ts';
import { badge, paint, print, printJson } from './terminal.ts';

const short = (text: string, limit: number): string => clip(oneLine(text), limit);

function stamp({ seconds, tokens }: Progress): string {
  const two = (part: number) => String(Math.floor(part) % 60).padStart(2, '0');
  const time = `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
  return paint('dim', `${time} ${tokens.toLocaleString('en-US').padStart(9)} tokens`);
}

function describe(progress: Progress): string {
  switch (progress.type) {
    case 'start':
      return lines(
        paint('dim', `${progress.run ? `Run ${progress.run}` : 'A new run'}. Ctrl-C or ${advice('stop')} stops it.`),
        progress.plan,
        ...progress.warnings.map((warning) => paint('yellow', warning)),
      );
    case 'prepared':
      return lines(
        `${stamp(progress)}  The worktree is ready.`,
        ...progress.warnings.map((warning) => paint('yellow', warning)),
      );
    case 'round-start':
      // Someone at a terminal wants a sign of life; a log wants one line a round.
      return process.stdout.isTTY ? paint('dim', `Round ${progress.n} started: ${short(progress.step, 100)}`) : '';
    case 'round': {
      const { n, verdict, step, reasons, flags, outcome, adopted } = progress;
      const remark = reasons[0] ?? (outcome !== ALL_GREEN && outcome);
      const reason = remark ? ` — ${short(remark, 160)}` : '';
      const plan = progress.progress ? paint('dim', ` (plan: ${progress.progress})`) : '';
      const flagged = flags.length > 0 ? paint('yellow', ` (${count(flags.length, 'flag')})`) : '';
      return lines(
        `${stamp(progress)}  Round ${n} ${badge(verdict)}: ${short(step, 80)}${reason}${flagged}${plan}`,
        ...adopted.map(adoptionNotice),
      );
    }
    case 'fault':
      return `${stamp(progress)}  ${paint('red', `The ${progress.hook} hook failed`)}: ${short(progress.message, 300)} (see ${advice('doctor')})`;
    case 'retry': {
      const when = progress.waitSeconds > 0 ? `Retrying in ${progress.waitSeconds} s` : 'Starting a fresh manager';
      return `${stamp(progress)}  ${paint('yellow', when)}: ${short(progress.why, 300)}`;
    }
    case 'wait':
      return `${stamp(progress)}  ${paint('yellow', `Waiting until ${localTime(progress.until)}`)}: ${short(progress.why, 300)}`;
    case 'result':
      return `${stamp(progress)}  in all\n\n${plain(progress.summary)}`;
  }
}

export function printProgress(progress: Progress): void {
  const text = describe(progress);
  if (text) print(text);
}

export function printProgressJson(progress: Progress): void {
  printJson(progress, 0);
}
