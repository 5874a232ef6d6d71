// What a command line is sure to run, as a flat list of pipelines. Nothing is expanded or guessed: whatever only a
// running shell could tell is unknown. For all that it may run, see invocations.ts.
import { homedir } from 'node:os';
import { basename, isAbsolute, resolve } from 'node:path';
import { type CommandArgument, type CommandNode, parse, type Statement } from 'unbash';
import { isLiteral, UNKNOWN } from './words.ts';

const MAX_COMMAND_LENGTH = 32 * 1024;
const MAX_PIPELINES = 64;
const SHELLS = ['sh', 'bash', 'zsh', 'dash'];

export interface PipeStage {
  /** The program's name and its arguments, without wrappers. */
  argv: string[];
  /** The file on its standard input. */
  input?: string;
  /** The files that its output goes to instead of standard output. */
  outputs: string[];
}

export interface Pipeline {
  /** Undefined after a `cd` that cannot be followed. */
  cwd: string | undefined;
  stages: PipeStage[];
}

export interface CommandLine {
  pipelines: Pipeline[];
  /** Exit status 0 means that every pipeline ran. */
  straight: boolean;
  /** Nothing but the pipelines has a say in what it does: no variables, time limits or syntax that was passed over. */
  bare: boolean;
  /** The folders that it changes to. */
  folders: string[];
}

function wordOf(word: CommandArgument | undefined): string {
  if (word?.type !== 'Word' || !isLiteral(word) || word.value.includes(UNKNOWN)) return UNKNOWN;
  if (!word.text.startsWith('~')) return word.value;
  return word.text.startsWith('~/') ? homedir() + word.value.slice(1) : UNKNOWN;
}

/** How many words at the start only prepare for the program that follows them. */
function wrapperLength([name = '', first = '', ...rest]: string[]): number {
  if (/^\w+=/.test(name)) return 1;
  if (['env', 'command', 'nice', 'time', 'nohup'].includes(name)) return first.startsWith('-') ? 0 : 1;
  if (name === 'timeout') return /^\d/.test(first) ? 2 : 0;
  if (name === 'mise' && ['exec', 'x'].includes(first) && rest.includes('--')) return rest.indexOf('--') + 3;
  return 0;
}

class Flattener {
  readonly line: CommandLine = { pipelines: [], straight: true, bare: true, folders: [] };
  private conditional = false;

  constructor(private cwd: string | undefined) {}

  script(source: string): void {
    const script = parse(source);
    if (script.errors?.length) throw new SyntaxError(source);
    this.statements(script.commands);
  }

  private statements(statements: readonly Statement[]): void {
    for (const { command, background } of statements) {
      // After `a && b; c`, the exit status no longer tells whether b ran.
      if (this.conditional || background) this.line.straight = false;
      if (command.type === 'AndOr' && command.operators.includes('||')) this.line.straight = false;
      for (const node of command.type === 'AndOr' ? command.commands : [command]) {
        if (node.type === 'Pipeline' && node.prefixes.length > 0) this.line.bare = this.line.straight = false;
        this.pipeline(node.type === 'Pipeline' ? node.commands : [node]);
      }
      if (command.type === 'AndOr') this.conditional = true;
    }
  }

  private pipeline(nodes: readonly CommandNode[]): void {
    const { cwd, line } = this;
    if (line.pipelines.length >= MAX_PIPELINES) throw new RangeError('too many commands');
    const only = nodes.length === 1 ? nodes[0] : undefined;
    if (only?.type === 'Subshell' || only?.type === 'BraceGroup') {
      this.statements(only.body.commands);
      if (only.type === 'Subshell') this.cwd = cwd;
      return;
    }
    const stages = nodes.map((node) => this.stage(node));
    const simple = only && stages[0]?.outputs.length === 0 ? stages[0].argv : [];
    const [name = '', first = UNKNOWN, script = UNKNOWN] = simple;
    if (name === 'cd') this.changeTo(simple.length === 2 ? first : UNKNOWN);
    else if (SHELLS.includes(name) && /^-l?c$/.test(first) && simple.length === 3 && script !== UNKNOWN) {
      this.script(script);
      this.cwd = cwd;
    } else line.pipelines.push({ cwd, stages });
  }

  private changeTo(folder: string): void {
    // Shells disagree on a `..` that follows a link or a folder that is not there.
    const unclear = folder === UNKNOWN || folder.startsWith('-') || /[^./]\/+\.\.(\/|$)/.test(folder);
    this.cwd = unclear || !(this.cwd || isAbsolute(folder)) ? undefined : resolve(this.cwd ?? '', folder);
    if (this.cwd) this.line.folders.push(this.cwd);
    else this.line.bare = false;
  }

  private stage(node: CommandNode): PipeStage {
    if (node.type !== 'Command' || !node.name) return { argv: [UNKNOWN], outputs: [] };
    let argv = [node.name, ...node.args].map(wordOf);
    if (node.prefix.length > 0) this.line.bare = false;
    for (let skip = wrapperLength(argv); skip > 0; skip = wrapperLength(argv)) {
      if (argv[0] !== 'command' && argv[0] !== 'env') this.line.bare = false;
      argv = argv.slice(skip);
    }
    // A program that is named by its path is the usual one only in the system's own folders.
    if (/^(\/usr)?\/bin\/[^/]+$/.test(argv[0] ?? '')) argv[0] = basename(argv[0] as string);
    const stage: PipeStage = { argv, outputs: [] };
    for (const redirect of node.redirects) {
      const target = redirect.type === 'Redirect' ? wordOf(redirect.target) : UNKNOWN;
      const errors = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2;
      if (errors && (target === '/dev/null' || (redirect.operator === '>&' && target === '1'))) continue;
      if (redirect.operator.startsWith('<')) stage.input = redirect.descriptor ? UNKNOWN : target;
      else stage.outputs.push(target);
    }
    return stage;
  }
}

/** Undefined for a command that is malformed or very long. */
export function pipelinesIn(command: string, cwd: string): CommandLine | undefined {
  if (command.length > MAX_COMMAND_LENGTH) return undefined;
  const flattener = new Flattener(cwd);
  try {
    flattener.script(command);
    return flattener.line;
  } catch {
    return undefined;
  }
}

/** Left unnormalised, since only the file system knows where `link/..` is. */
export function pathIn(cwd: string | undefined, word: string): string | undefined {
  if (word === UNKNOWN || word === '-' || word === '') return undefined;
  return isAbsolute(word) ? word : cwd && `${cwd}/${word}`;
}
