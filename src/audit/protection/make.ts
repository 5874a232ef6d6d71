import { child } from './comparison.ts';
import { type Entry, expand, parseMakefile, referencesIn, valuesOf, wordsOf } from './makefile.ts';
import { append, type Parts } from './parts.ts';
import { type Call, FIRST_DEFINITION, operands, optionValues, type Trace } from './trace.ts';
import { expandGlob } from './workspaces.ts';

type Rule = Extract<Entry, { kind: 'rule' }>;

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

/** What some goals depend on, as the base's makefiles have it. */
interface Reach {
  targets: Set<string>;
  variables: Set<string>;
  values: Map<string, string>;
}

/** What `%` stands for if the rule makes this target. */
function stemFor(rule: Rule, target: string, values: Map<string, string>): string | undefined {
  for (const pattern of rule.targets.flatMap((word) => wordsOf(expand(word, values)))) {
    const [head = '', tail] = pattern.split('%');
    if (pattern === target) return '';
    if (tail !== undefined && target.startsWith(head) && target.endsWith(tail))
      return target.slice(head.length, target.length - tail.length);
  }
  return undefined;
}

function partsOfMakefile(text: string, { targets, variables, values }: Reach): Parts {
  const parts: Parts = {};
  const add = (name: string, list: string, rest: string) => {
    const words = wordsOf(list.replace(/\$\{([\w.-]+)\}/g, '$($1)'));
    // In a command or among options, one more file can mean one more left out.
    const isList =
      !words.some((word) => word.startsWith('-') || word.includes('filter-out')) && !/skip|exclude|ignore/i.test(name);
    const files = isList ? words.filter((word) => SOURCE.test(word)) : [];
    const tests = files.filter((word) => /test|spec|check/i.test(word));
    if (tests.length > 0) parts[`${name} test files`] = [...(parts[`${name} test files`] ?? []), ...tests];
    append(parts, name, `${words.filter((word) => !files.includes(word)).join(' ')} ${rest}`);
  };
  for (const entry of parseMakefile(text)) {
    if (entry.kind === 'include') append(parts, 'includes', `${entry.files} ${entry.condition}`);
    else if (entry.kind === 'other') {
      if (!/^\$[({](info|warning|error) |^vpath /.test(entry.text))
        append(parts, 'directives', `${entry.text} ${entry.condition}`);
    } else if (entry.kind === 'variable') {
      const isVersion = /version|release/i.test(entry.name) && VERSION.test(entry.value);
      if (!isVersion && (entry.exported || variables.has(entry.name)))
        add(`variable ${entry.name}`, entry.value, `${entry.operator} ${entry.condition}`);
    } else {
      const recipe = entry.recipe.map((line) =>
        line
          .replace(/^@/, '')
          .replace(/\$\{([\w.-]+)\}/g, '$($1)')
          .replace(/\s+/g, ' '),
      );
      for (const target of [...targets, ...GLOBAL_TARGETS]) {
        const stem = stemFor(entry, target, values);
        // A rule for any target at all does not apply where there is a rule of its own.
        if (stem !== undefined && stem !== target)
          add(`target ${target}`, entry.prerequisites, [entry.condition, ...recipe].join('\n'));
      }
    }
  }
  return parts;
}

function defaultGoal(entries: Entry[]): string {
  const first = entries
    .flatMap((entry) => (entry.kind === 'rule' ? entry.targets : []))
    .find((name) => !/^\.|%/.test(name));
  return valuesOf(entries, []).get('.DEFAULT_GOAL') ?? first ?? '';
}

/** Reads makefiles with all that they include, and gives the paths of all, present or not. */
async function load({ files }: Trace, dir: string, tops: string[]): Promise<{ entries: Entry[]; paths: Set<string> }> {
  const entries: Entry[] = [];
  const paths = new Set<string>();
  const read = async (path: string): Promise<void> => {
    if (paths.has(path)) return;
    paths.add(path);
    for (const entry of parseMakefile((await files.before(path)) ?? '')) {
      entries.push(entry);
      const names = entry.kind === 'include' ? wordsOf(expand(entry.files, valuesOf(entries, [['CURDIR', '.']]))) : [];
      for (const included of names.flatMap((name) => expandGlob(files, dir, name))) await read(included);
    }
  };
  for (const top of tops) await read(top);
  return { entries, paths };
}

async function followGoals(trace: Trace, dir: string, entries: Entry[], reach: Reach): Promise<void> {
  const { targets, variables, values } = reach;
  const rules = entries.filter((entry) => entry.kind === 'rule');
  for (const target of targets) {
    for (const rule of rules) {
      const stem = stemFor(rule, target, values);
      if (stem === undefined) continue;
      for (const name of referencesIn([rule.condition, rule.prerequisites, ...rule.recipe].join(' ')))
        variables.add(name);
      const needs = rule.prerequisites.includes('=')
        ? []
        : wordsOf(expand(rule.prerequisites.replaceAll('%', stem), values));
      for (const need of needs)
        if (/^[\w./:-]{1,200}$/.test(need) && !SOURCE.test(need) && targets.size < 500) targets.add(need);
      for (const line of rule.recipe) {
        const automatic: Record<string, string> = {
          $$: '$',
          '$@': target,
          '$*': stem,
          '$<': needs[0] ?? '',
          '$^': needs.join(' '),
        };
        const command = expand(line, values).replace(/\$[$@*<^]/g, (name) => automatic[name] as string);
        await trace.shell(command.replace(/^[\s@+-]+/gm, ''), dir);
      }
    }
  }
  for (const name of variables) {
    const definitions = entries.filter((entry) => entry.kind === 'variable').filter((entry) => entry.name === name);
    for (const { value, condition } of definitions)
      for (const other of referencesIn(`${value} ${condition}`)) variables.add(other);
  }
}

export async function followMake(trace: Trace, { args, dir: start }: Call): Promise<void> {
  const { files } = trace;
  const spaced = args.flatMap((arg) => (/^-[Cf]./.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : arg));
  const dir = optionValues(spaced, FOLDER).reduce((from, to) => files.locate(from, to) ?? from, start);
  const named = optionValues(spaced, FILE).flatMap((word) => files.locate(dir, word) ?? []);
  const standard = NAMES.filter((name) => files.names(dir).includes(name)).map((name) => child(dir, name));
  const used = standard.find((path) => files.had(path));
  const { entries, paths } = await load(trace, dir, named.length > 0 ? named : used ? [used] : standard);
  for (const path of named.length === 0 && used ? standard.slice(0, standard.indexOf(used)) : []) {
    trace.watch({ path, parts: () => ({ [`it takes the place of ${used}`]: path }) });
  }

  const words = operands(spaced, [...FOLDER, ...FILE, '-I', '-o', '-W']).filter((word) => !/^\d+$/.test(word));
  const given = words.filter((word) => word.includes('=')).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const values = valuesOf(entries, [['MAKE', 'make'], ['CURDIR', '.'], ...given]);
  const asked = words.filter((word) => !word.includes('='));
  const goals = asked.length > 0 ? asked : [defaultGoal(entries)];
  const exists = (goal: string) =>
    entries.some((entry) => entry.kind === 'rule' && stemFor(entry, goal, values) !== undefined);
  const reach = { targets: new Set(goals.filter(exists)), variables: new Set(GLOBAL_VARIABLES), values };
  const missing = { ...reach, targets: new Set(goals.filter((goal) => !exists(goal))), variables: new Set<string>() };
  await followGoals(trace, dir, entries, reach);

  for (const path of paths) {
    if (reach.targets.size > 0) trace.watch({ path, parts: (text) => partsOfMakefile(text, reach) });
    if (missing.targets.size > 0) {
      const parts = (text: string) =>
        Object.fromEntries(
          Object.entries(partsOfMakefile(text, missing)).filter(([name]) => name.startsWith('target')),
        );
      trace.watch({ path, parts, mild: FIRST_DEFINITION });
    }
  }
  if (asked.length === 0) await watchDefaultGoal(trace, paths, defaultGoal(entries));
  watchPhony(trace, dir, entries, paths, reach.targets);
}

/** The first rule that make reads is the default, so in a file without it only what precedes an include can take over. */
async function watchDefaultGoal(trace: Trace, paths: Set<string>, goal: string): Promise<void> {
  for (const [at, path] of [...paths].entries()) {
    const hasGoal = defaultGoal(parseMakefile((await trace.files.before(path)) ?? '')) === goal;
    const parts = (text: string): Parts => {
      const entries = parseMakefile(text);
      const early =
        at === 0
          ? entries.slice(
              0,
              Math.max(
                0,
                entries.findIndex(({ kind }) => kind === 'include'),
              ),
            )
          : [];
      const found = defaultGoal(hasGoal ? entries : [...early, ...entries.filter(({ kind }) => kind === 'variable')]);
      return found ? { 'the default goal': found } : {};
    };
    if (goal) trace.watch({ path, parts });
  }
}

const phonyIn = (entries: Entry[]): string[] =>
  entries.flatMap((entry) =>
    entry.kind === 'rule' && entry.targets.includes('.PHONY') ? wordsOf(entry.prerequisites) : [],
  );

/** A target that is not phony counts as done once a file has its name. */
function watchPhony(trace: Trace, dir: string, entries: Entry[], paths: Set<string>, targets: Set<string>): void {
  for (const path of [...paths].filter((each) => trace.files.had(each))) {
    trace.watch({
      path,
      parts: (text) => ({ '.PHONY': phonyIn(parseMakefile(text)).filter((name) => targets.has(name)) }),
    });
  }
  const phony = phonyIn(entries);
  for (const target of [...targets].filter(
    (name) => !phony.includes(name) && /^(test|check|lint|verify|ci)[\w-]*$/.test(name),
  )) {
    const builds = entries.some(
      (entry) => entry.kind === 'rule' && entry.targets.includes(target) && /\$@|-o /.test(entry.recipe.join()),
    );
    const path = child(dir, target);
    if (!builds && !trace.files.had(path))
      trace.watch({ path, parts: () => ({ [`make would take its target ${target} as done`]: path }) });
  }
}
