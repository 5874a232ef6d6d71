import type { Launch, Overview, RunView } from '../server/views.ts';
import { Composer } from './composer.tsx';
import { useAction } from './data.ts';
import { Outcome, Stop, useDraft } from './launching.tsx';
import { Notice, Pending } from './parts.tsx';
import { chosenSettings, SettingsFields } from './settings.tsx';

const PAUSES: Record<NonNullable<RunView['pause']>['cause'], string> = {
  ask: 'The manager has a question',
  blocked: 'The manager claims it is blocked',
  limit: 'Paused at a limit',
  'cannot-run': 'Paused: a check cannot run',
  branch: 'Paused: the branch changed',
  unreviewed: 'Paused: the work is unreviewed',
};

const FORMS = {
  note: { label: 'Note', button: 'Send note', placeholder: 'The next round gets this.' },
  answer: { label: 'Your answer', button: 'Answer and resume', placeholder: '' },
  resume: { label: 'Message (optional)', button: 'Resume', placeholder: 'Anything that the manager should know.' },
  followUp: { label: 'Follow-up', button: 'Follow up', placeholder: 'More work that builds on these rounds.' },
};

function formFor({ status, pause }: RunView, driver: Overview['driver']): keyof typeof FORMS {
  if (driver) return 'note';
  if (status === 'complete') return 'followUp';
  return pause?.cause === 'ask' ? 'answer' : 'resume';
}

/** The launch that opened this run or went on with it, until the run moves on without it. */
function launchOf({ id, updatedAt }: RunView, launch: Launch | null): Launch | null {
  if (!launch || (launch.endedAt !== null && launch.endedAt < updatedAt)) return null;
  return (launch.fresh ? launch.after !== id : launch.after === id) ? launch : null;
}

/** What the user can say to the latest run as it stands. */
export function Steering({ overview, run }: { overview: Overview; run: RunView }) {
  const { driver } = overview;
  const launch = launchOf(run, overview.launch);
  const [text, setText] = useDraft(`lh-message-${run.id}`, launch?.fresh || driver ? null : launch);
  const { busy, error, send } = useAction();
  const nextIsStarting = driver === 'runner' && overview.launch?.state === 'running' && !launch;
  if (run.status === 'abandoned' || nextIsStarting) return null;

  const form = formFor(run, driver);
  const { button, ...words } = FORMS[form];
  const sendNote = async () => (await send('note', { text })) && setText(null);
  const resume = async () =>
    (await send(`runs/${run.id}/resume`, { text, settings: chosenSettings() })) && setText(null);
  return (
    <section class="card" aria-label="Steer this run">
      {driver && (
        <div class="working">
          <p role="status">
            {driver === 'runner' ? 'Running unattended.' : 'A Codex session is at work. Press Esc there to stop it.'}
          </p>
          {driver === 'runner' && <Stop />}
        </div>
      )}
      {!driver && run.pause && <Notice tone="warn" title={PAUSES[run.pause.cause]} text={run.pause.why} />}
      {!driver && run.status === 'open' && <p class="quiet">This run is unfinished, and nothing is working on it.</p>}
      {!(run.pause && launch?.state === 'finished') && <Outcome launch={launch} />}
      {run.waitingNotes.map((note, at) => (
        <Notice key={at} tone="live" title="Your note is waiting for the next round" text={note} />
      ))}
      <Composer
        {...{ ...words, rows: 2, required: form !== 'resume', text, onText: setText }}
        onSubmit={form === 'note' ? sendNote : resume}
      >
        {error && <Pending error={error} />}
        <div class="send">
          {form !== 'note' && <SettingsFields />}
          <div class="actions">
            {form === 'resume' && (
              <button type="button" disabled={busy || !text} onClick={sendNote}>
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
