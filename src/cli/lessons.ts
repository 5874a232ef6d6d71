import type { Command } from 'commander';
import { LAYOUT } from '../hosts/layout.ts';
import { type ListedLesson, listLessons, originOf } from '../lessons/list.ts';
import { addLesson, forgetLessons, lessonNamed } from '../lessons/store.ts';
import { findProject, type Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { count, lines, oneLine } from '../system/text.ts';
import { paint, print, printJson } from './terminal.ts';

async function installedProject(): Promise<Project> {
  const project = await findProject(process.cwd());
  if (!project.installed) throw new InputError(`The kit is not installed here. Run ${advice('init')}.`);
  return project;
}

async function named(project: Project, ids: string[]): Promise<ListedLesson[]> {
  const lessons = await listLessons(project);
  return [...new Set(ids.map((id) => lessonNamed(lessons, id)))];
}

async function list({ json, all }: { json?: boolean; all?: boolean }): Promise<void> {
  const lessons = await listLessons(await findProject(process.cwd()));
  if (json) return printJson({ lessons });
  const shown = lessons.filter(({ retired }) => all || !retired);
  const hidden = lessons.length - shown.length;
  print(
    lines(
      lessons.length === 0 &&
        `No lessons yet. Rounds that pass leave them, and ${advice('lessons add TEXT')} adds your own.`,
      ...shown.map((lesson) =>
        lines(
          `${paint('cyan', oneLine(lesson.id))}  ${oneLine(lesson.text)}`,
          paint('dim', `          ${oneLine(originOf(lesson))}`),
        ),
      ),
      hidden > 0 && `${count(hidden, 'retired lesson')} not shown. --all lists them too.`,
    ),
  );
}

async function add(words: string[]): Promise<void> {
  const { id, merged } = await addLesson(await installedProject(), words.join(' '));
  print(merged ? `Lesson ${id} says that already, and is now one of yours.` : `Added lesson ${id}.`);
}

async function forget(ids: string[]): Promise<void> {
  const project = await findProject(process.cwd());
  const lessons = await named(project, ids);
  await forgetLessons(
    project,
    lessons.map(({ id }) => id),
  );
  for (const { id, text, promoted } of lessons) {
    print(
      oneLine(`Forgot ${id}${promoted ? `, whose line in ${LAYOUT.instructions} is yours to delete` : ''}: ${text}`),
    );
  }
}

async function promote(ids: string[]): Promise<void> {
  const project = await installedProject();
  const texts = (await named(project, ids)).map(({ text }) => text);
  const changed = (await import('../setup/promote.ts')).promote(project, texts);
  print(
    changed
      ? lines(
          `Now in ${LAYOUT.instructions}; commit it, and your team gets:`,
          ...texts.map((text) => `  ${oneLine(text)}`),
        )
      : `${LAYOUT.instructions} has that already.`,
  );
}

export function addLessons(program: Command): void {
  const lessons = program.command('lessons').description('list, add, forget and promote what rounds have learnt');
  lessons
    .command('list', { isDefault: true })
    .description('list the lessons (the default)')
    .option('--all', 'list the retired ones too')
    .option('--json', 'print all of them as JSON')
    .action(list);
  lessons
    .command('add')
    .description('add a lesson for later executors')
    .argument('<text...>', 'one line')
    // A lesson may well begin with a dash, or name a flag.
    .allowUnknownOption()
    .action(add);
  lessons.command('forget').description('delete lessons').argument('<id...>', 'an id, or its start').action(forget);
  lessons
    .command('promote')
    .description(`write lessons into ${LAYOUT.instructions}, where your team gets them`)
    .argument('<id...>', 'an id, or its start')
    .action(promote);
}
