import type { LessonsView } from '../server/lessons-view.ts';
import { useApi, useTicks } from './data.ts';
import { Notice, Pending, Words } from './parts.tsx';

function Lessons({ title, lessons }: { title: string } & LessonsView) {
  if (lessons.length === 0) return null;
  return (
    <section class="stack" aria-label={title}>
      <h2>
        {title} ({lessons.length})
      </h2>
      {lessons.map(({ id, text, origin }) => (
        <article class="card" key={id}>
          <p class="said">
            <Words text={text} />
          </p>
          <small class="facts quiet">
            <code>{id}</code>
            <span>{origin}</span>
          </small>
        </article>
      ))}
    </section>
  );
}

export function LessonsPage() {
  const { data, error } = useApi<LessonsView>('lessons', `${useTicks()}`);
  const lessons = data?.lessons ?? [];
  return (
    <div class="narrow">
      <header class="heading">
        <h1>Lessons</h1>
        <p class="quiet">
          <Words text="What rounds that passed have left for later executors, in every worktree. These are claims that nothing has checked. The command `lessons` adds, forgets and promotes them." />
        </p>
      </header>
      {!data && <Pending error={error} />}
      {data?.lessons.length === 0 && <Notice tone="plain" text="There are none yet." />}
      <Lessons title="In force" lessons={lessons.filter(({ retired }) => !retired)} />
      <Lessons title="Retired" lessons={lessons.filter(({ retired }) => retired)} />
    </div>
  );
}
