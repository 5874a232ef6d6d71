// What `init`, `doctor` and `uninstall` print.
import { dirname } from 'node:path/posix';
import { Option } from 'commander';
import { LAYOUT } from '../hosts/layout.ts';
import { diffOf, type FileEdit, verbOf } from '../setup/changes.ts';
import type { Finding } from '../setup/finding.ts';
import { HOSTS } from '../setup/hosts.ts';
import { indent, lines, oneLine, plain } from '../system/text.ts';
import { paint } from './terminal.ts';

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export const hostOption = (help: string): Option =>
  new Option('--host <host>', help).choices(HOSTS.map(({ name }) => name));

const PURPOSES: Record<string, string> = {
  [LAYOUT.instructions]: 'the protocol and the policy',
  [`${LAYOUT.scripts}/`]: 'the compiled hook scripts',
  [`${LAYOUT.state}/`]: 'the verified state; git ignores it',
  ...Object.fromEntries(
    HOSTS.flatMap(({ files, roles: { roleFile } }) => [
      ...Object.entries(files),
      [roleFile('executor'), 'the role that does each round'],
      [roleFile('retry'), 'the same, after a failed round'],
      [roleFile('reviewer'), 'the role that reviews the result'],
    ]),
  ),
};

const folderOf = ({ name }: FileEdit): string | undefined =>
  [LAYOUT.scripts, LAYOUT.state].some((folder) => dirname(name).endsWith(folder)) ? `${dirname(name)}/` : undefined;

const shown = (changes: FileEdit[]): FileEdit[] => changes.filter(({ isPrivate }) => !isPrivate);

/** One line for each file; the kit's own folders count as one each. */
export function changeList(changes: FileEdit[]): string {
  const verbs = new Map<string, string>();
  for (const change of shown(changes)) {
    const [name, verb] = [oneLine(folderOf(change) ?? change.name), verbOf(change)];
    verbs.set(name, (verbs.get(name) ?? verb) === verb ? verb : 'update');
  }
  const width = Math.max(...[...verbs.keys()].map(({ length }) => length));
  const row = ([name, verb]: [string, string]) =>
    `${verb}  ${name.padEnd(width)}  ${paint('dim', PURPOSES[name] ?? '')}`;
  return lines(...[...verbs].map(row).map((line) => line.trimEnd()));
}

/** The diff of all but the compiled scripts. */
export function changeDiff(changes: FileEdit[]): string {
  const tint = (line: string) => (/^[+-]/.test(line) ? paint(line.startsWith('+') ? 'green' : 'red', line) : line);
  const diffs = shown(changes)
    .filter(({ name }) => !name.startsWith(`${LAYOUT.scripts}/`))
    .map(diffOf);
  return plain(diffs.join('\n')).split('\n').map(tint).join('\n');
}

const TONES = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export function findingText({ text, fix }: Finding): string {
  return lines(oneLine(text), fix && plain(fix));
}

export function findingLines(finding: Finding): string {
  const label = paint(TONES[finding.status], finding.status.toUpperCase().padEnd(4));
  return `${label}  ${indent(findingText(finding), ' '.repeat(6)).trimStart()}`;
}
