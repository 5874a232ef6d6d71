import { child } from '../../system/folders.ts';
import { operands, optionValues } from '../settings/arguments.ts';
import type { CheckConfig } from '../settings/declarations.ts';
import { anyChange, append, type Parts } from '../settings/parts.ts';
import { FIRST_DEFINITION, type ProgramCall, type Trace } from '../settings/trace.ts';
import {
  defaultGoal,
  expand,
  includesOf,
  referencesIn,
  type Statement,
  statementsOf,
  stemFor,
  valuesOf,
  wordsOf,
} from './makefile.ts';

/** In the order that make tries them. */
const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const FOLDER = ['-C', '--directory'];
const FILE = ['-f', '--file', '--makefile'];
/** These change how every recipe runs. */
const GLOBAL_VARIABLES = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', 'GNUMAKEFLAGS', '.RECIPEPREFIX', 'MAKE', 'PATH'];
const GLOBAL_TARGETS = ['.IGNORE', '.ONESHELL', '.POSIX', '.EXPORT_ALL_VARIABLES'];
/** Lists of these follow the program's own files. */
const SOURCE = /^[\w$(){}./-]+\.(c|cc|cpp|cxx|h|hpp|o|s|go|rs|java|[jt]s|py)$/;
const VERSION = /^v?\d+(\.\d+)*([-+][\w.]+)?$/;

/** What some goals depend on, as the checkpoint's makefiles have it. */
interface Reach {
  targets: Set<string>;
  /** Left out, only the targets count. */
  variables?: Set<string>;
  values: Map<string, string>;
}

const partsFor =
  ({ targets, variables, values }: Reach) =>
  (text: string) => {
    const parts: Parts = {};
    const lists: Record<string, string[]> = {};
    const add = (name: string, { value, how, condition, recipe }: Statement) => {
      const words = wordsOf(value);
      // In a command or among options, one more file can mean one more left out.
      const isList = !/(^|\s)-|filter-out/.test(value) && !/skip|exclude|ignore/i.test(name);
      const files = isList ? words.filter((word) => SOURCE.test(word)) : [];
      const tests = files.filter((word) => /test|spec|check/i.test(word));
      if (tests.length > 0) lists[`${name} test files`] = [...(lists[`${name} test files`] ?? []), ...tests];
      const rest = words.filter((word) => !files.includes(word)).join(' ');
      append(parts, name, [how, rest, condition, ...recipe.map((line) => line.replace(/^@/, ''))].join('\n'));
    };
    for (const statement of statementsOf(text)) {
      const { kind, names, value, how, condition } = statement;
      for (const target of [...targets, ...GLOBAL_TARGETS]) {
        // A rule for any target at all does not apply where there is a rule of its own.
        if ((stemFor(statement, target, values) ?? target) !== target) add(`target ${target}`, statement);
      }
      if (!variables) continue;
      const isVersion = /version|release/i.test(`${names}`) && VERSION.test(value);
      if (kind === 'variable' && !isVersion && (how.includes('export') || variables.has(`${names}`)))
        add(`variable ${names}`, statement);
      const included = includesOf(statement);
      if (kind === 'other' && !/^\$[({](info|warning|error) |^vpath /.test(value))
        append(parts, included ? 'includes' : 'directives', `${included ?? value} ${condition}`);
      for (const name of phonyIn([statement])) if (targets.has(name)) parts[`.PHONY: ${name}`] = true;
    }
    return { ...parts, ...lists };
  };

const phonyIn = (statements: Statement[]) =>
  statements.flatMap(({ names, value }) => (names.includes('.PHONY') ? wordsOf(value) : []));

/** Reads makefiles with all that they include, and gives the paths of all, present or not. */
async function load({ files }: Trace, side: 'before' | 'after', dir: string, tops: string[]) {
  const statements: Statement[] = [];
  const paths = new Set<string>();
  const read = async (path: string): Promise<void> => {
    if (paths.size === paths.add(path).size) return;
    for (const statement of statementsOf((await files[side](path)) ?? '')) {
      statements.push(statement);
      const included = includesOf(statement);
      const names = included ? wordsOf(expand(included, valuesOf(statements))) : [];
      for (const other of names.flatMap((name) => files.glob(dir, name))) await read(other);
    }
  };
  for (const top of tops) await read(top);
  return { statements, paths };
}

/** Follows the recipes of the targets, and adds to `reach` all that they need. */
async function followGoals(trace: Trace, dir: string, statements: Statement[], reach: Required<Reach>): Promise<void> {
  const { targets, variables, values } = reach;
  const noteVariables = ({ condition, value, recipe }: Statement) => {
    for (const name of referencesIn([condition, value, ...recipe].join(' '))) variables.add(name);
  };
  for (const target of targets) {
    for (const rule of statements) {
      const stem = stemFor(rule, target, values);
      if (stem === undefined) continue;
      noteVariables(rule);
      const needs = rule.value.includes('=') ? [] : wordsOf(expand(rule.value.replaceAll('%', stem), values));
      for (const need of needs)
        if (/^[\w./:-]{1,200}$/.test(need) && !SOURCE.test(need) && targets.size < 500) targets.add(need);
      const automatic: Record<string, string | undefined> = {
        $: '$',
        '@': target,
        '*': stem,
        '<': needs[0],
        '^': needs.join(' '),
      };
      for (const line of rule.recipe) {
        const command = expand(line, values).replace(/\$([$@*<^])/g, (_, name) => automatic[name] ?? '');
        await trace.shell(command.replace(/^[\s@+-]+/gm, ''), dir);
      }
    }
  }
  for (const name of variables)
    for (const one of statements) if (one.kind === 'variable' && one.names.includes(name)) noteVariables(one);
}

async function followMake(trace: Trace, { args, dir: start }: ProgramCall): Promise<void> {
  const { files } = trace;
  const spaced = args.flatMap((arg) => (/^-[Cf]./.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : arg));
  const dir = optionValues(spaced, FOLDER).reduce((from, to) => files.locate(from, to) ?? from, start);
  const named = optionValues(spaced, FILE).flatMap((word) => files.locate(dir, word) ?? []);
  const standard = NAMES.filter((name) => files.names(dir).includes(name)).map((name) => child(dir, name));
  const used = named.length === 0 ? standard.find((path) => files.had(path)) : undefined;
  for (const path of used ? standard.slice(0, standard.indexOf(used)) : [])
    trace.watch({ path, parts: anyChange(`it takes the place of ${used}`) });
  const tops = used ? [used] : named.length > 0 ? named : standard;
  const { statements, paths } = await load(trace, 'before', dir, tops);

  const words = operands(spaced, [...FOLDER, ...FILE, '-I', '-o', '-W']).filter((word) => !/^\d+$/.test(word));
  const given = words.filter((word) => word.includes('=')).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const values = valuesOf(statements, given);
  const asked = words.filter((word) => !word.includes('='));
  const goals = asked.length > 0 ? asked : [defaultGoal(statements)];
  const rulesFor = (target: string) => statements.filter((rule) => stemFor(rule, target, values) !== undefined);
  const targets = new Set(goals.filter((goal) => rulesFor(goal).length > 0));
  const missing = new Set(goals.filter((goal) => !targets.has(goal)));
  const reach = { targets, variables: new Set(GLOBAL_VARIABLES), values };
  await followGoals(trace, dir, statements, reach);

  const strays =
    asked.length === 0 && goals[0] && goals[0] !== defaultGoal((await load(trace, 'after', dir, tops)).statements);
  for (const path of paths) {
    if (targets.size > 0) trace.watch({ path, parts: partsFor(reach) });
    if (missing.size > 0) trace.watch({ path, parts: partsFor({ targets: missing, values }), mild: FIRST_DEFINITION });
    if (strays) trace.watch({ path, parts: anyChange('the default goal') });
  }
  // A target that is not phony counts as done once a file has its name.
  for (const target of [...targets].filter((name) => /^(test|check|lint|verify|ci)[\w-]*$/.test(name))) {
    const builds = rulesFor(target).some(
      ({ names, recipe }) => names.includes(target) && /\$@|-o /.test(recipe.join()),
    );
    const path = child(dir, target);
    if (!builds && !phonyIn(statements).includes(target) && !files.had(path))
      trace.watch({ path, parts: anyChange(`make would take its target ${target} as done`) });
  }
}

export const settings: CheckConfig = {
  programs: [{ name: /^g?make$/, follow: followMake }],
  testCommand: /\bmake test\b/,
};
