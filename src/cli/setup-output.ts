// What `init`, `doctor` and `uninstall` print.
import { dirname } from 'node:path/posix';
import { LAYOUT } from '../hosts/layout.ts';
import { type Change, diffOf, verbOf } from '../setup/changes.ts';
import type { Finding } from '../setup/doctor/finding.ts';
import { roleFile } from '../setup/role-file.ts';
import { indent, lines, oneLine, plain } from '../system/text.ts';
import { paint } from './terminal.ts';

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

const PURPOSES: Record<string, string> = {
  [LAYOUT.instructions]: 'the protocol and the policy',
  [LAYOUT.config]: 'the hook entries',
  [`${LAYOUT.scripts}/`]: 'the compiled hook scripts',
  [`${LAYOUT.state}/`]: 'the verified state; git ignores it',
  [roleFile('executor')]: 'the role that does each round',
  [roleFile('retry')]: 'the same, after a failed round',
  [roleFile('reviewer')]: 'the role that reviews the result',
};

const folderOf = ({ name }: Change): string | undefined =>
  [LAYOUT.scripts, LAYOUT.state].some((folder) => dirname(name).endsWith(folder)) ? `${dirname(name)}/` : undefined;

/** One line for each file; the kit's own folders count as one each. */
export function changeList(changes: Change[]): string {
  const verbs = new Map<string, string>();
  for (const change of changes) {
    const [name, verb] = [oneLine(folderOf(change) ?? change.name), verbOf(change)];
    verbs.set(name, (verbs.get(name) ?? verb) === verb ? verb : 'update');
  }
  const width = Math.max(...[...verbs.keys()].map(({ length }) => length));
  const row = ([name, verb]: [string, string]) =>
    `${verb}  ${name.padEnd(width)}  ${paint('dim', PURPOSES[name] ?? '')}`;
  return lines(...[...verbs].map(row).map((line) => line.trimEnd()));
}

/** The diff of all but the compiled scripts. */
export function changeDiff(changes: Change[]): string {
  const tint = (line: string) => (/^[+-]/.test(line) ? paint(line.startsWith('+') ? 'green' : 'red', line) : line);
  const diffs = changes.filter(({ name }) => !name.startsWith(`${LAYOUT.scripts}/`)).map(diffOf);
  return plain(diffs.join('\n')).split('\n').map(tint).join('\n');
}

const TONES = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export function findingText({ text, mend }: Finding): string {
  return lines(oneLine(text), mend && plain(mend));
}

export function findingLines(finding: Finding): string {
  const label = paint(TONES[finding.status], finding.status.toUpperCase().padEnd(4));
  return `${label}  ${indent(findingText(finding), ' '.repeat(6)).trimStart()}`;
}
