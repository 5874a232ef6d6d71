/** One statement of a makefile. `condition` is the `ifeq` and `else` lines that it stands under. */
export type Entry = { condition: string } & (
  | { kind: 'variable'; name: string; operator: string; value: string; exported: boolean }
  | { kind: 'rule'; targets: string[]; prerequisites: string; recipe: string[] }
  | { kind: 'include'; files: string }
  | { kind: 'other'; text: string }
);

const VARIABLE = /^((?:(?:export|override|private)\s+)*)([^\s:=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/;
const DEFINE = /^((?:(?:export|override)\s+)*)define\s+([^\s:=?+]+)/;
const RULE = /^((?:\$\([^)]*\)|\$(?!\()|[^:$])+)::?([^;]*)(?:;(.*))?$/;

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export function parseMakefile(source: string): Entry[] {
  const entries: Entry[] = [];
  const conditions: string[] = [];
  const rows = source.replace(/[ \t]*\\\n\s*/g, ' ').split('\n');
  let recipe: string[] | undefined;
  let ruleDepth = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as string;
    if (recipe && row.startsWith('\t')) {
      const inner = conditions.slice(ruleDepth).join(' ');
      if (/^\s*@?[^\s#@]/.test(row)) recipe.push(inner ? `${row.trim()} # ${inner}` : row.trim());
      continue;
    }
    const line = wordsOf(row.replace(/(?<!\\)#.*/, '')).join(' ');
    if (line === '') continue;
    if (/^ifn?(eq|def)\b/.test(line)) conditions.push(line);
    else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
    else if (line === 'endif') conditions.pop();
    else {
      const condition = conditions.join(' ');
      const definition = DEFINE.exec(line);
      const [, modifiers = '', name, operator = '=', value = ''] = definition ?? VARIABLE.exec(line) ?? [];
      const files = /^(?:-|s)?include (.*)/.exec(line)?.[1];
      const [, targets, prerequisites = '', inline] = RULE.exec(line) ?? [];
      recipe = undefined;
      if (name !== undefined) {
        const body: string[] = [];
        while (definition && ++at < rows.length && rows[at]?.trim() !== 'endef') body.push(rows[at] as string);
        const exported = modifiers.includes('export');
        entries.push({ kind: 'variable', condition, name, operator, exported, value: value + body.join('\n') });
      } else if (files !== undefined) entries.push({ kind: 'include', condition, files });
      else if (targets === undefined) entries.push({ kind: 'other', condition, text: line });
      else {
        recipe = inline?.trim() ? [inline.trim()] : [];
        ruleDepth = conditions.length;
        entries.push({
          kind: 'rule',
          condition,
          targets: wordsOf(targets),
          prerequisites: prerequisites.trim(),
          recipe,
        });
      }
    }
  }
  return entries;
}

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

export function valuesOf(entries: Entry[], given: [string, string][]): Map<string, string> {
  const values = new Map<string, string>();
  for (const entry of entries) {
    if (entry.kind !== 'variable' || (entry.operator === '?=' && values.has(entry.name))) continue;
    const earlier = values.get(entry.name) ?? '';
    const value = entry.value.replace(`$(${entry.name})`, () => earlier);
    values.set(entry.name, entry.operator === '+=' ? `${earlier} ${value}` : value);
  }
  return new Map([...values, ...given]);
}
