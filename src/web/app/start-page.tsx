import { useState } from 'preact/hooks';
import type { Listing, Overview } from '../server/overview.ts';
import { Composer } from './composer.tsx';
import { Refused, useDraft, useLaunch } from './launching.tsx';
import { Notice } from './parts.tsx';
import { linksInto } from './route.ts';
import { Fault, Field, SettingsFields } from './settings.tsx';

/** The task or the run that a new task would have to wait for. */
function obstacleIn({ tasks: [task], runs: [run] }: Listing): { goal: string } | undefined {
  if (task?.waiting && ['running', 'waiting'].includes(task.state)) return task;
  return run && !['complete', 'abandoned'].includes(run.status) ? run : undefined;
}

export function StartPage({ overview }: { overview: Overview }) {
  const { listings, installed, hosts, waitingNotes } = overview;
  const [text, setText] = useDraft('task');
  const [done, setDone] = useDraft('done');
  const [branch, setBranch] = useDraft('worktree');
  const { busy, error, launch } = useLaunch();
  const worktree = branch.trim() || undefined;
  const target = listings.find((listing) => listing.worktree === (worktree ?? null));
  const obstacle = !busy && target && obstacleIn(target);
  const waiting = !busy && target?.tasks.find((task) => task.waiting);
  const [isAsking, setAsking] = useState(false);
  const links = linksInto(worktree ?? null);
  const start = async (replaces?: true) => {
    setAsking(Boolean(waiting) && !replaces);
    if (waiting && !replaces) return;
    if (!(await launch('start', { text, done: done.trim() || undefined, worktree, replaces }))) return;
    for (const clear of [setText, setDone, setBranch]) clear(null);
    location.hash = links.latest();
  };
  return (
    <div class="narrow">
      <header class="heading">
        <h1>{listings.some(({ runs, tasks }) => runs.length + tasks.length > 0) ? 'New task' : 'No runs yet'}</h1>
        <p class="quiet">
          Start a task here and walk away: it goes on even if you close the workbench. Tasks that you give to{' '}
          <code>{hosts[0] ?? 'codex'}</code>
          {hosts[1] && (
            <>
              {' '}
              or <code>{hosts[1]}</code>
            </>
          )}{' '}
          in this repository show up here too.
        </p>
      </header>
      {!installed && (
        <Notice tone="warn" title="The kit is not installed here" text="Run its command `init` in this repository." />
      )}
      {obstacle && (
        <p class="card">
          One run at a time:{' '}
          <a href={links.latest()}>
            <bdi>{obstacle.goal}</bdi>
          </a>{' '}
          is unfinished. Finish or abandon it first, or give this task {worktree ? 'another' : 'a'} worktree.
        </p>
      )}
      {!worktree &&
        waitingNotes.map((note, at) => (
          <Notice key={at} tone="live" title="Your note will go to this task's first round" text={note} />
        ))}
      <div class="card">
        <Composer
          label="Task"
          placeholder="What should be true at the end, and how would you check it?"
          {...{ rows: 7, required: true, text, onText: setText, onSubmit: () => start() }}
        >
          <div class="pair extras">
            <div class="stack">
              <label for="done">
                Must pass <small>optional</small>
              </label>
              <Field name="done" placeholder="such as npm test" value={done} onValue={setDone} error={error} />
              <Fault error={error} fields={['done']} />
              <small>The run cannot complete until this command passes, whatever the manager plans.</small>
            </div>
            <div class="stack">
              <label for="worktree">
                Worktree <small>optional</small>
              </label>
              <Field name="worktree" placeholder="such as fix-login" value={branch} onValue={setBranch} error={error} />
              <Fault error={error} fields={['worktree']} />
              <small>
                {worktree && target
                  ? 'This worktree is there already. The task goes on top of its branch, among the files that are left there.'
                  : 'Works on the branch of this name, which starts from your last commit if it is new, and leaves your files alone.'}
              </small>
            </div>
          </div>
          <SettingsFields agents={overview.agents} error={error} unfolded />
          <Refused error={error} />
          {isAsking && waiting && (
            <Notice tone="warn" title="Drop the task that is waiting?" text={waiting.goal}>
              <div class="actions">
                <a class="button" href={links.task(waiting.n)}>
                  Go to it
                </a>
                <button type="button" class="danger" onClick={() => start(true)}>
                  Drop it and start
                </button>
              </div>
            </Notice>
          )}
          <div class="actions">
            <button type="submit" class="primary" disabled={busy || Boolean(obstacle)}>
              {busy ? 'Starting…' : 'Start'}
            </button>
          </div>
        </Composer>
      </div>
    </div>
  );
}
