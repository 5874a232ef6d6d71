// Works out all that a search's output depends on. A flag that is not listed here might add to that.

import { type Pipeline, type PipeStage, pathIn } from '../system/shell-text/pipelines.ts';
import { UNKNOWN } from '../system/shell-text/words.ts';
import { lineFilter } from './reads.ts';

/** A file, or a folder with all that is in it. */
export interface Root {
  path: string;
  /** Whether the search goes by ignore files, as ripgrep does. */
  ignores: boolean;
  /** Whether it may look inside `.git`. */
  hidden: boolean;
}

const SHARED_SWITCHES =
  'line-number|ignore-case|word-regexp|fixed-strings|files-with-matches|count|only-matching|invert-match|with-filename|no-filename';
const SHARED_OPTIONS = 'regexp|max-count|context|after-context|before-context|color';

const FLAGS = {
  rg: {
    switches: new RegExp(
      `^(-[nNiSsFwxvlcoHIUPau.]+|--(${SHARED_SWITCHES}|smart-case|hidden|no-ignore|no-heading|heading|multiline|pcre2|files|column))$`,
    ),
    options: new RegExp(`^(?:-[ABCmegtTM]|--(?:${SHARED_OPTIONS}|glob|iglob|type|max-depth|max-columns)(?:=|$))`),
  },
  grep: {
    switches: new RegExp(`^(-[nirREFPGwxvlLcoHhIas]+|--(${SHARED_SWITCHES}|recursive|extended-regexp))$`),
    options: new RegExp(`^(?:-[ABCme]|--(?:${SHARED_OPTIONS}|include|exclude|exclude-dir)=)`),
  },
};

/** The files and folders that a search names; none if it reads its input or the current folder. */
function operandsOf([name, ...args]: string[]): string[] | undefined {
  if ((name !== 'rg' && name !== 'grep') || args.includes(UNKNOWN)) return undefined;
  const { switches, options } = FLAGS[name];
  const words: string[] = [];
  let hasPattern = args.includes('--files');
  while (args.length > 0) {
    const word = args.shift() as string;
    const option = options.exec(word)?.[0];
    if (word === '--') words.push(...args.splice(0));
    else if (!word.startsWith('-')) words.push(word);
    else if (option) {
      if (/^(-e|--regexp)/.test(option)) hasPattern = true;
      if (option === word && !word.endsWith('=')) args.shift();
    } else if (!switches.test(word)) return undefined;
  }
  return words.slice(hasPattern ? 0 : 1);
}

/** Whether a later stage of a pipeline depends on nothing but its input. */
function isPassive(stage: PipeStage): boolean {
  const [name = '', ...args] = stage.argv;
  if (stage.input !== undefined) return false;
  if (['sort', 'uniq', 'wc'].includes(name)) return args.every((word) => /^-[unrcl]+$/.test(word));
  if (args.some((word) => /^(-[a-zA-Z]*[rR]|--recursive|--files$)/.test(word))) return false;
  return (lineFilter(stage)?.files ?? operandsOf(stage.argv))?.length === 0;
}

/** Undefined unless the pipeline prints the same whenever these roots hold the same. */
export function rootsOf({ cwd, stages }: Pipeline): Root[] | undefined {
  const [source, ...later] = stages;
  if (!source || stages.some(({ outputs }) => outputs.length > 0) || !later.every(isPassive)) return undefined;
  const named = lineFilter(source)?.files ?? (source.input === undefined ? operandsOf(source.argv) : undefined);
  const ignores = source.argv[0] === 'rg';
  // With no file, all but ripgrep may read their input.
  if (!named || (named.length === 0 && !ignores)) return undefined;
  // A glob or a type can bring hidden files back in.
  const hidden = !ignores || source.argv.some((word) => /^(-[a-zA-Z]*[u.gt]|--(hidden|i?glob|type))/.test(word));
  const paths = (named.length > 0 ? named : ['.']).map((word) => pathIn(cwd, word));
  return paths.every((path) => path !== undefined) ? paths.map((path) => ({ path, ignores, hidden })) : undefined;
}
