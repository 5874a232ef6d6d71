import { useState } from 'preact/hooks';
import type { Overview } from '../server/overview.ts';
import type { RunView } from '../server/run-view.ts';
import { Ending } from './calls.tsx';
import { Composer } from './composer.tsx';
import { Refused, useDraft, useLaunch } from './launching.tsx';
import { Now } from './now.tsx';
import { Notice } from './parts.tsx';
import { SettingsFields } from './settings.tsx';

const PAUSES: Record<NonNullable<RunView['pause']>['cause'], string> = {
  ask: 'The manager has a question',
  blocked: 'The manager claims it is blocked',
  limit: 'Paused at a limit',
  'cannot-run': 'Paused: a check cannot run',
  branch: 'Paused: the branch changed',
  uncommitted: 'Paused: the branch lacks the work',
  unreviewed: 'Paused: the work is unreviewed',
};

const FORMS = {
  note: { label: 'Note', button: 'Send note', placeholder: 'The next round gets this.' },
  answer: { label: 'Your answer', button: 'Answer and resume', placeholder: '' },
  resume: { label: 'Message (optional)', button: 'Resume', placeholder: 'Anything that the manager should know.' },
  add: { label: 'Add to it (optional)', button: 'Resume', placeholder: 'This goes after the words above.' },
  followUp: { label: 'Follow-up', button: 'Follow up', placeholder: 'More work that builds on these rounds.' },
};

function formFor({ status, pause, waitingMessage }: RunView, driver: Overview['driver']): keyof typeof FORMS {
  if (driver) return 'note';
  if (waitingMessage !== null) return 'add';
  if (status === 'complete') return 'followUp';
  return pause?.cause === 'ask' ? 'answer' : 'resume';
}

/** Why nothing is working on the run. */
function Halt({ run: { status, pause, ending, completion, closingMessage } }: { run: RunView }) {
  return (
    <>
      {completion && <Notice tone="good" title={`Complete: ${completion}`} />}
      {completion && closingMessage && (
        <Notice tone="plain" title="The manager says (not evidence)" text={closingMessage} />
      )}
      {pause && (
        <Notice tone="warn" title={PAUSES[pause.cause]} text={pause.cause === 'uncommitted' ? undefined : pause.why} />
      )}
      {ending && <Ending ending={ending} />}
      {status === 'open' && !ending && (
        <Notice tone="plain" title="This run is unfinished, and nothing is working on it." />
      )}
    </>
  );
}

/** What is happening to the latest run, and what the user can say to it. */
export function Steering({ overview, run }: { overview: Overview; run: RunView }) {
  const { id, status, pause, waitingMessage, reopenedFor } = run;
  const [text, store] = useDraft(`message-${id}`);
  const [begunAs, setBegunAs] = useDraft(`form-${id}`);
  const { busy, error, send, launch } = useLaunch();
  const [launched, setLaunched] = useState<keyof typeof FORMS>();
  if (status === 'abandoned' || (overview.driver && overview.tasks[0]?.waiting)) return null;

  // The form stays as it was until `run` has its text, which would otherwise pass for a note.
  const due = launched ?? formFor(run, overview.driver);
  // Nor does a note that was being typed turn into something else, if the work ends meanwhile.
  const isStranded = begunAs === 'note' && due !== 'note';
  const form = isStranded ? 'note' : due;
  const setText = (words: string | null) => {
    setBegunAs(words ? form : null);
    store(words);
  };
  const { button, ...words } = FORMS[form];
  const sendNote = async () => (await send('note', { text, run: id })) && setText(null);
  const resume = async () => {
    setLaunched(form);
    if (await launch(`runs/${id}/resume`, { text })) setText(null);
    setLaunched(undefined);
  };
  const unused = [...(reopenedFor ?? []), ...(waitingMessage === null ? [] : [waitingMessage])];
  const takeBack = async () =>
    (await send(`runs/${id}/withdraw`)) && store([...unused, text].filter(Boolean).join('\n\n'));
  const fate = overview.driver ? 'is on its way' : 'has not reached the manager yet';
  const noteFate = status === 'complete' ? 'No round has had your note. A follow-up would get it.' : undefined;
  return (
    <section class="card" aria-label="Steer this run">
      {overview.driver ? <Now overview={overview} /> : <Halt run={run} />}
      {(waitingMessage !== null || (reopenedFor && !overview.driver)) && (
        <Notice
          tone="live"
          title={
            waitingMessage === null
              ? 'No work rests on your follow-up yet'
              : `Your ${pause?.cause === 'ask' ? 'answer' : 'message'} ${fate}`
          }
          text={unused.join('\n\n')}
        >
          {!overview.driver && (
            <button type="button" class="unfold" disabled={busy} onClick={takeBack}>
              Take it back to edit
            </button>
          )}
        </Notice>
      )}
      {run.unreadNotes.map((note, at) => (
        <Notice key={at} tone="live" title={noteFate ?? 'Your note is waiting for the next round'} text={note} />
      ))}
      {isStranded && (
        <Notice tone="plain" title="The work ended while you were writing. Your note is kept as a draft.">
          <button type="button" class="unfold" onClick={() => setBegunAs(due)}>
            Use it to {status === 'complete' ? 'follow up' : 'resume'}
          </button>
        </Notice>
      )}
      <Composer
        {...{ ...words, rows: 2, required: form !== 'resume' && form !== 'add', text, onText: setText }}
        onSubmit={form === 'note' ? sendNote : resume}
      >
        <Refused error={error} />
        <div class="send">
          {form !== 'note' && <SettingsFields agents={overview.agents} error={error} />}
          <div class="actions">
            {form === 'resume' && (
              <button type="button" disabled={busy || !text.trim()} onClick={sendNote}>
                Leave as a note
              </button>
            )}
            <button type="submit" class="primary" disabled={busy}>
              {button}
            </button>
          </div>
        </div>
      </Composer>
    </section>
  );
}
