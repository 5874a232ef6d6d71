import type { TaskSummary, TaskView } from '../server/call-views.ts';
import type { Overview } from '../server/overview.ts';
import { Calls, Ending } from './calls.tsx';
import { Composer } from './composer.tsx';
import { useApi } from './data.ts';
import { Refused, useDraft, useLaunch } from './launching.tsx';
import { Now } from './now.tsx';
import { Badge, Card, Notice, Pending, Time } from './parts.tsx';
import { START } from './route.ts';
import { SettingsFields } from './settings.tsx';

const FORMS = {
  answer: { label: 'Your answer', button: 'Answer and start', placeholder: '', required: true },
  retry: { label: 'Add to the task (optional)', button: 'Try again', placeholder: '', required: false },
};

function Reply({ n, task: { calls }, agents }: { n: number; task: TaskView } & Pick<Overview, 'agents'>) {
  const [text, setText] = useDraft(`reply-${calls[0]?.startedAt}`);
  const { busy, error, send, launch } = useLaunch();
  const { button, ...form } = FORMS[calls.at(-1)?.question ? 'answer' : 'retry'];
  const resume = async () => (await launch(`tasks/${n}/resume`, { text })) && setText(null);
  return (
    <Composer {...{ ...form, rows: 2, text, onText: setText, onSubmit: resume }}>
      <Refused error={error} />
      <div class="send">
        <SettingsFields agents={agents} error={error} />
        <div class="actions">
          <button type="button" disabled={busy} onClick={() => send(`tasks/${n}/drop`)}>
            Drop this task
          </button>
          <button type="submit" class="primary" disabled={busy}>
            {button}
          </button>
        </div>
      </div>
    </Composer>
  );
}

function Reuse({ task, worktree }: { task: TaskView } & Pick<Overview, 'worktree'>) {
  const [[, setText], [, setDone], [, setWorktree]] = [useDraft('task'), useDraft('done'), useDraft('worktree')];
  const fill = () => {
    setText(task.text);
    setDone(task.done.map((command, _, all) => (all.length > 1 ? `(${command})` : command)).join(' && '));
    setWorktree(worktree);
  };
  return (
    <div class="actions">
      <a class="button" href={START} onClick={fill}>
        Use as a new task
      </a>
    </div>
  );
}

/** A task that was given to `run`, and has opened no run. */
export function TaskPage({ overview, summary }: { overview: Overview; summary: TaskSummary }) {
  const { n, version, goal, state, waiting, startedAt } = summary;
  const { data: task, error } = useApi<TaskView>(`tasks/${n}`, version);
  const isAtWork = waiting && overview.driver !== null;
  const { question, ending } = task?.calls.at(-1) ?? {};
  return (
    <div class="narrow">
      <header class="heading">
        <div class="title">
          <h1>{goal}</h1>
          <Badge state={state} />
        </div>
        <p class="facts">
          <span>No round has started</span>
          <span>
            given <Time at={startedAt} />
          </span>
        </p>
      </header>
      {!task && <Pending error={error} />}
      {task && (
        <>
          <section class="card" aria-label="Steer this task">
            {isAtWork && <Now overview={overview} />}
            {!isAtWork && question && <Notice tone="warn" title="The manager has a question" text={question} />}
            {!isAtWork && !question && ending && <Ending ending={ending} />}
            {!isAtWork &&
              (waiting ? (
                <Reply n={n} task={task} agents={overview.agents} />
              ) : (
                <Reuse task={task} worktree={overview.worktree} />
              ))}
          </section>
          <Card title="Task">
            <p class="said request">{task.text}</p>
          </Card>
          {task.calls.length > 1 && <Calls calls={task.calls} />}
        </>
      )}
    </div>
  );
}
