/** A variable, a rule, or any other line of a makefile. */
export interface Statement {
  kind: 'variable' | 'rule' | 'other';
  /** The variable's name, or the rule's targets. */
  names: string[];
  /** The variable's value, the rule's prerequisites, or the whole line. */
  value: string;
  /** The words that assign a variable, such as `export +=`. */
  how: string;
  recipe: string[];
  /** The `ifeq` and `else` lines that it stands under. */
  condition: string;
}

const ROW = /^ *(?:(?:export|override) +)*define +[^\s:=?+!][\s\S]*?^\s*endef|^.+/gm;
const DEFINE = /^ *((?:\w+ +)*?)define +([^\s:=?+]+)(.*)\n([\s\S]*?)\s*endef$/;
const VARIABLE = /^((?:(?:export|override|private) )*)([^\s:=?+!]+) ?(:{0,3}=|[?+!]=) ?(.*)$/;
const RULE = /^((?:\$\([^)]*\)|\$(?!\()|[^:$])+)::?([^;]*)(?:;(.*))?$/;

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [];
  const conditions: string[] = [];
  const text = source.replace(/[ \t]*\\\n\s*/g, ' ').replace(/(?<!\$)\$\{([\w.-]+)\}/g, '$($1)');
  for (const row of text.match(ROW) ?? []) {
    const line = wordsOf(row.replace(/(?<!\\)#.*/, '')).join(' ');
    const last = statements.at(-1);
    const condition = conditions.join(' ');
    if (last?.kind === 'rule' && row.startsWith('\t')) {
      if (/^\s*@?[^\s#@]/.test(row)) last.recipe.push(wordsOf(`${row} ${condition && `# ${condition}`}`).join(' '));
    } else if (/^ifn?(eq|def)\b/.test(line)) conditions.push(line);
    else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
    else if (line === 'endif') conditions.pop();
    else if (line !== '') {
      const [, modifiers, name, operator, value = ''] = DEFINE.exec(row) ?? VARIABLE.exec(line) ?? [];
      const [, targets, needs = '', inline = ''] = RULE.exec(line) ?? [];
      const other: Statement = { kind: 'other', names: [], value: line, how: '', recipe: [], condition };
      if (name) statements.push({ ...other, kind: 'variable', names: [name], value, how: `${modifiers}${operator}` });
      else if (!targets || includesOf(other)) statements.push(other);
      else
        statements.push({
          ...other,
          kind: 'rule',
          names: wordsOf(targets),
          value: needs,
          recipe: inline.match(/\S.*/) ?? [],
        });
    }
  }
  return statements;
}

export const includesOf = ({ kind, value }: Statement): string | undefined =>
  kind === 'other' ? /^[-s]?include (.*)/.exec(value)?.[1] : undefined;

/** The variables that text refers to, also through `call` and substitutions. */
export function referencesIn(text: string): string[] {
  const references = text.replaceAll('$$', '').matchAll(/\$[({](?:call\s+)?([\w.-]+)(?=[)}:,])|\bifn?def ([\w.-]+)/g);
  return [...references].map(([, name, tested]) => (name ?? tested) as string);
}

const MAX_REFERENCES = 2000;
const REFERENCE = /(?<!\$)\$[({](?:call\s+([\w.-]+)[^()]*|([\w.-]+))[)}]/g;

/** Puts in the values of plain variables. Functions other than `call` and `wildcard` stay as they are written. */
export function expand(text: string, values: Map<string, string>): string {
  let references = 0;
  const fill = (part: string, open: string[]): string =>
    part.replace(REFERENCE, (_, called, name = called) =>
      open.includes(name) || ++references > MAX_REFERENCES ? '' : fill(values.get(name) ?? '', [...open, name]),
    );
  return fill(text, []).replace(/\$\(wildcard ([^()$]*)\)/g, '$1');
}

export function valuesOf(statements: Statement[], given: [string, string][] = []): Map<string, string> {
  const values = new Map<string, string>();
  for (const {
    kind,
    names: [name = ''],
    how,
    value,
  } of statements) {
    if (kind !== 'variable' || (how.endsWith('?=') && values.has(name))) continue;
    const earlier = values.get(name) ?? '';
    values.set(name, (how.endsWith('+=') ? `${earlier} ` : '') + value.replace(`$(${name})`, () => earlier));
  }
  return new Map([...values, ['MAKE', 'make'], ['CURDIR', '.'], ...given]);
}

/** What `%` stands for if this is a rule that makes the target. */
export function stemFor({ kind, names }: Statement, target: string, values: Map<string, string>): string | undefined {
  for (const pattern of kind === 'rule' ? wordsOf(expand(names.join(' '), values)) : []) {
    const [head = '', tail] = pattern.split('%');
    if (pattern === target) return '';
    if (tail !== undefined && target.startsWith(head) && target.endsWith(tail))
      return target.slice(head.length, target.length - tail.length);
  }
  return undefined;
}

export function defaultGoal(statements: Statement[]): string {
  const targets = statements.flatMap(({ kind, names }) => (kind === 'rule' ? names : []));
  return valuesOf(statements).get('.DEFAULT_GOAL') ?? targets.find((name) => !/^\.|%/.test(name)) ?? '';
}
