// A shell gives a pipeline the exit status of its last command, so `node cli.js | tail` passes whatever cli.js does.
// `pipefail` would be no cure: it also fails `yes | head`, and `cli --bad | grep usage`, where grep is the judge.
import { type CommandNode, type Pipeline, parse, type Statement } from 'unbash';
import { RELAY } from '../compiled.js';
import { quoteOn } from './quote.ts';

/** They show, trim or count what they are given, and succeed whatever that is. */
const VIEWER = /^(tail|head|tee|cat|sed|sort|uniq|cut|tr|wc|nl|column|less|more)$/;
const MAY_CLOSE_EARLY = /^(head|sed)$/;

/** Each failure writes its exit status on a line. The relay writes 0 before it cuts a command off. */
const FIRST_STATUS = '( read -r code || exit 0; cat >/dev/null; exit "$code" )';

const nameOf = (node: CommandNode): string => (node.type === 'Command' && node.name?.value.split('/').at(-1)) || '';

/** Those whose exit status can become the script's. A condition's or a negated one's is there to be tested. */
function pipelinesOf(statements: readonly Statement[]): Pipeline[] {
  return statements
    .flatMap(({ command, background }) => (background ? [] : command.type === 'AndOr' ? command.commands : [command]))
    .flatMap((node) => {
      if (node.type === 'Subshell' || node.type === 'BraceGroup') return pipelinesOf(node.body.commands);
      return node.type === 'Pipeline' && node.prefixes.every(({ type }) => type === 'Time') ? [node] : [];
    });
}

/** What to put in at which places, so that the command before the viewers has a say. */
function insertionsFor({ commands }: Pipeline): [at: number, text: string][] {
  const at = commands.findLastIndex((node) => !VIEWER.test(nameOf(node)));
  const [first, judge, last] = [commands[0], commands[Math.max(at, 0)], commands.at(-1)];
  if (!first || !judge || !last || judge === last) return [];
  const closesEarly = commands.slice(commands.indexOf(judge) + 1).some((node) => MAY_CLOSE_EARLY.test(nameOf(node)));
  const relay = closesEarly
    ? ` | ${[process.execPath, '-e', RELAY].map((word) => quoteOn('linux', word)).join(' ')}`
    : '';
  return [
    [first.pos, '{ { { '],
    [judge.pos, '{ ( '],
    [judge.end, ` ) 7>&- 8>&- || echo $? >&7; }${relay}`],
    [last.end, `; } >&8 || echo $? >&7; } 7>&1 | ${FIRST_STATUS}; } 8>&1`],
  ];
}

/** POSIX shell text that does the same, except that a pipeline which ends in viewers fails if the command before them does. */
export function withPipeStatus(command: string): string {
  const { commands, errors } = parse(command);
  const insertions = errors?.length ? [] : pipelinesOf(commands).flatMap(insertionsFor);
  return insertions.reduceRight((text, [at, added]) => text.slice(0, at) + added + text.slice(at), command);
}
