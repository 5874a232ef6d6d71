import type { CallView, EndingView } from '../server/call-views.ts';
import { counted, wholeSeconds } from './format.ts';
import { Mark, Notice, Time, Words } from './parts.tsx';

export function Ending({ ending: { tone, title, why } }: { ending: EndingView }) {
  return <Notice tone={tone} title={title} text={why} />;
}

function Call({ call: { task, startedAt, endedAt, ending, question, usage } }: { call: CallView }) {
  return (
    <li class="event">
      <Mark tone={ending?.tone ?? 'live'} />
      <div>
        <div class="title">
          <span>{question ? 'The manager asked' : (ending?.title ?? 'At work')}</span>
        </div>
        <p class="facts">
          <span>
            <Time at={startedAt} /> to {endedAt ? <Time at={endedAt} /> : 'now'}
          </span>
          {endedAt && <span>{wholeSeconds(usage.seconds)}</span>}
          <span>{counted(usage.tokens, 'token')}</span>
        </p>
        <p class="said">
          <Words text={question ?? ending?.why ?? ''} />
        </p>
        {task !== null && (
          <details>
            <summary>Your words</summary>
            <p class="said">{task}</p>
          </details>
        )}
      </div>
    </li>
  );
}

/** Each call of `run`, the latest first. */
export function Calls({ calls }: { calls: CallView[] }) {
  if (calls.length === 0) return null;
  return (
    <section class="stack" aria-label="Unattended starts">
      <h2>Unattended starts</h2>
      <ol class="timeline">
        {calls.toReversed().map((call) => (
          <Call key={call.n} call={call} />
        ))}
      </ol>
    </section>
  );
}
