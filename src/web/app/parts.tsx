// The small pieces that every view is made of.
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { TestCounts } from '../../report/audit.ts';
import type { Tone, WorkState } from '../server/call-views.ts';
import type { RoundItem } from '../server/timeline.ts';
import type { Loaded } from './data.ts';
import { duration, figure, moment, wholeSeconds } from './format.ts';

type State = RoundItem['verdict'] | WorkState;

export const TONES: Record<State, Tone> = {
  pass: 'good',
  complete: 'good',
  fail: 'bad',
  damaged: 'bad',
  running: 'live',
  waiting: 'live',
  open: 'plain',
  failed: 'bad',
  stopped: 'warn',
  question: 'warn',
  dropped: 'plain',
  paused: 'warn',
  blocked: 'warn',
  interrupted: 'warn',
  reported: 'plain',
  abandoned: 'plain',
};

const STROKES: Record<Tone | 'flag', string> = {
  good: 'M4.5 8.4l2.4 2.4 4.6-5.3',
  bad: 'M5.2 5.2l5.6 5.6m0-5.6l-5.6 5.6',
  warn: 'M8 4.3v4.4M8 11.5v.1',
  live: 'M6.5 5l3 3-3 3',
  plain: 'M5.5 8h5',
  flag: 'M5.2 12V4.5h6L9.8 6.6l1.4 2.1h-6',
};

/** A shape for each tone, so that nothing is told by colour alone. */
export function Mark({ tone }: { tone: Tone | 'flag' }) {
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[tone]} />
    </svg>
  );
}

export function Badge({ state, label }: { state: State; label?: string }) {
  return <span class={`badge ${TONES[state]}`}>{label ?? state}</span>;
}

/** Text in which `backticks` mark code, as they do in the kit's own messages. */
export function Words({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {moment(at)}
    </time>
  );
}

/** The time between two moments. Null stands for now, and then it ticks. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }) {
  const [, tick] = useState({});
  const ticks = !from || !to;
  useEffect(() => {
    const timer = ticks ? setInterval(() => tick({}), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticks]);
  const timeOf = (iso: string | null) => (iso ? Date.parse(iso) : Date.now());
  const ms = timeOf(to) - timeOf(from);
  return <span>{ticks ? wholeSeconds(ms / 1000) : duration(ms)}</span>;
}

export function Tests({ tests: { passed, failed, skipped } }: { tests: TestCounts }) {
  return (
    <span>
      {figure(passed)} passing{failed > 0 && ', '}
      {failed > 0 && <b class="bad">{figure(failed)} failing</b>}
      {skipped > 0 && `, ${figure(skipped)} skipped`}
    </span>
  );
}

export function Findings({ tone, texts }: { tone: Tone | 'flag'; texts: string[] }) {
  if (texts.length === 0) return null;
  return (
    <ul class="findings" aria-label={tone === 'flag' ? 'Flags' : 'Reasons'}>
      {texts.map((text, at) => (
        <li key={at}>
          <Mark tone={tone} />
          <span class="said">
            <Words text={text} />
          </span>
        </li>
      ))}
    </ul>
  );
}

const NAMES_SHOWN = 20;

/** The tests, files or errors that a failure is about. A long list unfolds, unless it is asked for `whole`. */
export function Names({ label, names, whole = false }: { label: string; names: string[]; whole?: boolean }) {
  const [all, setAll] = useState(whole);
  if (names.length === 0) return null;
  return (
    <>
      <ul class="failing" aria-label={label}>
        {(all ? names : names.slice(0, NAMES_SHOWN)).map((name, at) => (
          <li key={at}>{name}</li>
        ))}
      </ul>
      {!whole && names.length > NAMES_SHOWN && (
        <Unfold open={all} set={setAll} label={`Show all ${figure(names.length)}`} />
      )}
    </>
  );
}

export function Unfold({ open, set, label }: { open: boolean; set(open: boolean): void; label: string }) {
  return (
    <button type="button" class="unfold" aria-expanded={open} onClick={() => set(!open)}>
      {open ? 'Show less' : label}
    </button>
  );
}

export function Card({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface NoticeProps {
  tone: Tone;
  title?: string;
  text?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, title, text, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Mark tone={tone} />
      <div>
        {title && <b>{title}</b>}
        {text && (
          <p class="said">
            <Words text={text} />
          </p>
        )}
        {children}
      </div>
    </div>
  );
}

/** Long output scrolls, and the keyboard must be able to reach whatever does. */
export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre class="output" tabIndex={0}>
      {text}
    </pre>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

/** What stands in for an answer that has not come, or will not. What was pruned is no fault. */
export function Pending({ error }: Loaded<unknown>) {
  if (!error) return <p class="loading">Loading…</p>;
  return <Notice tone={error.status === 410 ? 'plain' : 'bad'} text={error.message} />;
}
