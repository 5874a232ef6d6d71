import { useEffect, useRef } from 'preact/hooks';
import type { Overview } from '../server/views.ts';
import { Composer } from './composer.tsx';
import { useAction } from './data.ts';
import { Outcome, Stop, useDraft } from './launching.tsx';
import { Elapsed, Notice, Pending } from './parts.tsx';
import { LINK } from './route.ts';
import { chosenSettings, SettingsFields } from './settings.tsx';

export function StartPage({ overview }: { overview: Overview }) {
  const { runs, installed, driver } = overview;
  const latest = runs[0];
  // Once the launch has opened a run, that run's page tells of it.
  const launch = overview.launch?.fresh && overview.launch.after === (latest?.id ?? null) ? overview.launch : null;
  const [text, setText] = useDraft('lh-task', launch);
  const { busy, error, send } = useAction();
  const unfinished = latest && !['complete', 'abandoned'].includes(latest.status);

  const known = useRef(latest?.id);
  useEffect(() => {
    if (latest && latest.id !== known.current && !text) location.hash = LINK.run(latest.id);
  }, [latest?.id]);

  const start = async () => {
    if (await send('start', { text, settings: chosenSettings() })) setText(null);
  };
  return (
    <div class="narrow">
      <header class="heading">
        <h1>{latest ? 'New task' : 'No runs yet'}</h1>
        <p class="quiet">
          Start a task here and walk away: it goes on even if you close the workbench. Tasks that you give to{' '}
          <code>codex</code> in this repository show up here too.
        </p>
      </header>
      {!installed && <Notice tone="warn" title="The kit is not installed here" text="Run `npx lh-codex-kit init`." />}
      {unfinished && (
        <p class="card">
          One run at a time: <a href={LINK.run(latest.id)}>{latest.goal}</a> is unfinished. Finish or abandon it first.
        </p>
      )}
      {driver === 'runner' && !unfinished ? (
        <section class="card" aria-label="Starting">
          <div class="working">
            <p role="status">The manager is planning the first round.</p>
            {launch && <Elapsed from={launch.startedAt} to={null} />}
            <Stop />
          </div>
          <Outcome launch={launch} />
          {launch && <p class="said request quiet">{launch.text}</p>}
        </section>
      ) : (
        <div class="card">
          <Outcome launch={launch} />
          <Composer
            label="Task"
            placeholder="What should be true at the end, and how would you check it?"
            {...{ rows: 7, required: true, text, onText: setText, onSubmit: start }}
          >
            <SettingsFields open />
            {error && <Pending error={error} />}
            <div class="actions">
              <button type="submit" class="primary" disabled={busy || unfinished}>
                Start
              </button>
            </div>
          </Composer>
        </div>
      )}
    </div>
  );
}
