// `run` advises on its command line. The page has controls for the same things.

const command = (words: string): RegExp =>
  new RegExp(`\`(?:(?:npx|node) [^\`]*?|lh-codex-kit) ${words}(?: --worktree [^\` ]+)?(?: --resume)?\``, 'g');

const CONTROLS: [RegExp, string][] = [
  [/^lh-codex-kit: /, ''],
  [/ \(--manager-timeout\)/g, ''],
  [/--max-(rounds|minutes|tokens)(?!=)/g, 'the $1 under “Stop after”'],
  [/Add --resume to give it this as an answer or a follow-up/g, 'Answer it or follow it up on its own page'],
  [/Leave out --resume to start a new run/g, 'Start a new task'],
  [/\brun (?=`[^`]* --resume`)/g, 'press '],
  [command('run'), '“Resume”'],
  [command('abandon'), '“Abandon”'],
  [command('rollback'), '“Roll back”'],
  [command('stop'), '“Stop”'],
  [command('note'), 'a note'],
];

export const inFormWords = (text: string): string =>
  CONTROLS.reduce((words, [option, control]) => words.replace(option, control), text);
