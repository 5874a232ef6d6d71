// The small pieces that every view is made of.
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RoundItem, RunSummary, TestCounts, Tone } from '../server/views.ts';
import type { Loaded } from './data.ts';
import { duration, figure, moment } from './format.ts';

type State = RoundItem['verdict'] | RunSummary['status'];

export const TONES: Record<State, Tone> = {
  pass: 'good',
  complete: 'good',
  fail: 'bad',
  damaged: 'bad',
  running: 'live',
  open: 'live',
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

/** How long something took, or has taken so far. */
export function Elapsed({ from, to }: { from: string; to: string | null }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = to ? undefined : setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [to]);
  return <span>{duration((to ? Date.parse(to) : now) - Date.parse(from))}</span>;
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

export function FailingTests({ names }: { names: string[] }) {
  if (names.length === 0) return null;
  return (
    <ul class="failing" aria-label="Failing tests">
      {names.map((name, at) => (
        <li key={at}>{name}</li>
      ))}
    </ul>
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

export function Notice({ tone, title, text }: { tone: Tone; title?: string; text: string }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Mark tone={tone} />
      <div>
        {title && <b>{title}</b>}
        <p class="said">
          <Words text={text} />
        </p>
      </div>
    </div>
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
