import { useState } from 'preact/hooks';
import type { ActivityView } from '../server/activity.ts';
import type { Overview } from '../server/overview.ts';
import { useAction } from './data.ts';
import { moment, tokens } from './format.ts';
import { Elapsed, Notice, Pending } from './parts.tsx';

function headline({ what, round, until, isLimit }: ActivityView): string {
  switch (what) {
    case 'starting':
      return 'Starting';
    case 'finishing':
      return 'Finishing';
    case 'preparing':
      return 'The worktree is getting its dependencies';
    case 'planning':
      return 'The manager is planning';
    case 'executing':
      return round ? `The executor is working on round ${round}` : 'The executor is working';
    case 'checking':
      return round ? `Auditing round ${round}` : 'The checks are running';
    case 'reviewing':
      return 'The reviewer is reading the work';
    case 'waiting':
      return `${isLimit ? 'Waiting out a usage limit until' : 'Trying again at'} ${moment(until ?? '')}`;
  }
}

function Stop() {
  const { busy, error, send } = useAction();
  const [asked, setAsked] = useState(false);
  const stop = async () => setAsked(Boolean(await send('stop')));
  return (
    <>
      <button type="button" disabled={busy || asked} onClick={stop}>
        {busy || asked ? 'Stopping…' : 'Stop'}
      </button>
      {error && <Pending error={error} />}
    </>
  );
}

/** What is happening at this moment, and the way to stop it. */
export function Now({ overview: { activity, driver, launch } }: { overview: Overview }) {
  if (!activity) return null;
  const { what, since, until, command, failure } = activity;
  return (
    <>
      <div class="working">
        <div>
          <p role="status">{headline(activity)}</p>
          <p class="facts">
            <span class="clock">
              {until ? <Elapsed from={null} to={until} /> : <Elapsed from={since} to={null} />}
              {until && ' to go'}
            </span>
            {activity.tokens > 0 && <span>{tokens(activity.tokens)} so far</span>}
            <span>
              {driver === 'runner'
                ? 'Running unattended'
                : `A ${activity.host} session is at work. Esc there stops it.`}
            </span>
          </p>
        </div>
        {driver === 'runner' && <Stop />}
      </div>
      {launch?.state === 'running' && launch.warnings.map((text) => <Notice key={text} tone="warn" text={text} />)}
      {failure && <Notice tone="warn" title={what === 'waiting' ? undefined : 'Trying again'} text={failure} />}
      {command && (
        <pre class="output running">
          <b>$ {command.run}</b>
          {command.output && `\n${command.output}`}
        </pre>
      )}
    </>
  );
}
