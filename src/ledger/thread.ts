import { createHash } from 'node:crypto';
import { failureNudge, repeatNudge, staleWarning } from '../../templates/ledger.ts';
import type { Answer } from '../hosts/answer.ts';
import type { ToolCall } from '../hosts/events.ts';
import type { CommandEnd, Conversation } from '../hosts/host.ts';
import { attempt } from '../system/errors.ts';
import { Recent } from '../system/recent.ts';
import { lines } from '../system/text.ts';
import { type Attempt, judge, outcomeOf } from './attempts.ts';
import { type Author, anyAuthor, commandAuthor } from './authorship.ts';
import { type CommandEffects, classify, mayWrite } from './command.ts';
import { placeOf, realPath, statOf } from './disk.ts';
import type { LedgerFigures } from './figures.ts';
import { SeenFiles } from './files.ts';
import { type Namer, takeNews, viewOf } from './inform.ts';
import { observePatch, observeReads, observeTargets, type Stamps, stampsOf } from './observe.ts';
import type { Read } from './reads.ts';
import { type Pointer, Reuse } from './reuse.ts';
import { isUntouched, type Scope, scopeOf } from './scope.ts';

/** The whole view comes at most once in this many calls. */
const VIEW_EVERY = 40;

export interface ThreadContext {
  /** Undefined in a session that keeps no transcript. */
  conversation: Conversation | undefined;
  mayRead(path: string): boolean;
  nameOf: Namer;
  commonDir: string;
  count(figures: Partial<LedgerFigures>): void;
}

/** A call between its two hooks. The second may never come: a patch can fail, and another hook can refuse. */
interface Started {
  key: string;
  call: ToolCall;
  /** Undefined for a patch. */
  command?: CommandEffects;
  request: number | undefined;
  stamps: Stamps;
  scope?: Scope;
  pointer?: Pointer;
  sweep?: NodeJS.Immediate;
  swept?: boolean;
}

const keyOf = ({ cwd, command }: ToolCall): string =>
  createHash('sha256').update(`${cwd}\0${command}`).digest('base64');

/** One thread's ledger, from its start or its last compaction. `isFull` is false in the `inform` mode, which only warns. */
export class ThreadLedger {
  private readonly files: SeenFiles;
  private readonly reuse: Reuse;
  private readonly started = new Recent<string, Started>(64);
  private readonly attempts = new Recent<string, Attempt>(200);
  private calls = 0;
  /** Calls that may have changed something, whether or not a change was noticed. */
  private writes = 0;
  private lastView = { call: 0, revision: 0 };

  constructor(private readonly context: ThreadContext) {
    this.files = new SeenFiles(context.mayRead, (path) => this.authorOf(path));
    this.reuse = new Reuse(this.files, context.nameOf);
  }

  before(call: ToolCall, isFull: boolean): Answer {
    this.calls++;
    const started: Started = { key: keyOf(call), call, request: this.context.conversation?.request, stamps: new Map() };
    if (call.tool === 'patch') {
      // What has changed by now is not this patch's doing. If that makes it fail, there is no later hook to say so.
      const paths = call.paths.map(placeOf);
      const spared = [...call.added.map(placeOf), ...this.beingPatched()];
      for (const path of paths) if (this.files.known.has(path) && !spared.includes(path)) this.files.reload(path);
      this.started.set(call.id, started);
      this.sweepMeanwhile(started, paths);
      return this.say(this.warning());
    }
    const command = classify(call.command, call.cwd);
    started.command = command;
    started.stamps = stampsOf([...command.reads.map(({ path }) => path), ...command.targets]);
    if (isFull) started.pointer = this.pointerFor(call, command, started);
    this.started.set(call.id, started);
    if (!mayWrite(command)) this.sweepMeanwhile(started);
    // The script will be asked about when the command ends, and is best parsed while that runs.
    if (command.reads.length > 0 || started.scope)
      setImmediate(() => attempt(() => this.context.conversation?.printsOnly(call)));
    return started.pointer ? { input: { command: started.pointer.command } } : {};
  }

  after(call: ToolCall, isFull: boolean): Answer {
    const started = this.started.get(call.id);
    const ending = this.context.conversation?.takeEnd(call);
    // Another hook may have rewritten the call too.
    const ran = started?.key === keyOf(call) ? started : undefined;
    const reused = started?.pointer?.command === call.command ? started.pointer : undefined;
    if (reused) this.context.count({ reuses: 1, bytesSaved: reused.saved, bytesAdded: reused.added });
    else if (ran?.command) this.observe(call, ran.command, ran, ending);
    else {
      this.writes++;
      if (ran) observePatch(this.files, call.paths, call.added);
    }
    clearImmediate(started?.sweep);
    if (!started?.swept || !(ran || reused)) this.files.sweep(this.beingPatched(call.id));
    this.started.delete(call.id);
    const nudge = isFull && ran?.command ? this.nudge(call, ran.command, ran.key, ending) : undefined;
    return this.say(this.warning(), nudge, this.view());
  }

  /** The files of patches that were sent along with this call. Each is taken in when its own patch ends. */
  private beingPatched(ended?: string): string[] {
    const request = this.context.conversation?.request;
    // A patch that fails has no second hook, so only the next request shows that it is over.
    if (request === undefined) return [];
    return [...this.started.values()]
      .filter((other) => other.request === request && other.call.id !== ended)
      .flatMap(({ call }) => call.paths.map(placeOf));
  }

  private authorOf(path: string): Author | undefined {
    const authors = [...this.started.values()].flatMap(
      ({ call, command }) => (command && mayWrite(command) && commandAuthor(call.command, call.cwd, path)) || [],
    );
    return authors.length > 0 ? anyAuthor(authors) : undefined;
  }

  /** When a call changes nothing but `except`, the other files can be looked at while it runs and nobody waits. */
  private sweepMeanwhile(started: Started, except: string[] = []): void {
    started.sweep = setImmediate(() =>
      attempt(() => {
        this.files.sweep([...except, ...this.beingPatched()]);
        started.swept = true;
      }),
    );
  }

  private pointerFor(call: ToolCall, command: CommandEffects, started: Started): Pointer | undefined {
    const { conversation, commonDir, mayRead } = this.context;
    const isNew = ({ path }: Read) => !this.files.known.has(realPath(path) ?? '');
    if (!command.roots || (command.onlyReads && command.reads.some(isNew))) return undefined;
    if (!conversation) return undefined;
    // A write that was sent along with this call may land before it runs.
    for (const other of this.started.values()) {
      if (other.request === conversation.request && (!other.command || mayWrite(other.command))) return undefined;
    }
    if (!command.folders.every((folder) => statOf(folder)?.isDirectory())) return undefined;
    if (!command.onlyReads) started.scope = scopeOf(command.roots, commonDir, mayRead);
    const offer = command.onlyReads
      ? this.reuse.ofReads(command.reads)
      : started.scope && this.reuse.ofSearch(started.key, started.scope.digest);
    // Asked last, since it takes a parse of every running script.
    return offer && conversation.printsOnly(call) ? this.reuse.point(offer, this.calls) : undefined;
  }

  private observe(call: ToolCall, command: CommandEffects, { key, stamps, scope }: Started, ending?: CommandEnd): void {
    const { conversation } = this.context;
    const ranThrough = ending?.exitCode === 0 && command.straight && !mayWrite(command);
    const receipt = ranThrough ? () => conversation?.receiptFor(call) : undefined;
    const strict = !conversation?.access;
    if (command.onlyReads || !strict) {
      observeReads(this.files, { reads: command.reads, call, before: stamps, strict, receipt });
    }
    observeTargets(this.files, command.targets, stamps);
    if (command.kind === 'modification' || command.kind === 'unknown') this.writes++;
    // A pointer leads to a search's latest output, so an older one is of no more use.
    this.reuse.searches.delete(key);
    const proof = scope && ending?.output === call.output && isUntouched(scope) ? receipt?.() : undefined;
    if (scope && proof) {
      this.reuse.searches.set(key, { digest: scope.digest, bytes: Buffer.byteLength(call.output), receipt: proof });
    }
  }

  private nudge(call: ToolCall, { kind }: CommandEffects, key: string, ending?: CommandEnd): string | undefined {
    if (kind !== 'test' && kind !== 'setup' && kind !== 'search') return undefined;
    if (kind === 'setup') this.writes++;
    const output = ending?.output ?? call.output;
    // With neither, this may be only the silent end of a command that outlived its call.
    if (!ending && !output) return undefined;
    const last = this.attempts.get(key);
    // A set-up is a change for other commands, and not for its own next run.
    if (last && kind === 'setup') last.revision++;
    const { attempt: latest, nudge } = judge(last, {
      outcome: outcomeOf(kind, output),
      // A search that finds nothing exits with 1.
      failed: ending && ending.exitCode > (kind === 'search' ? 1 : 0),
      revision: this.writes + this.files.revision,
    });
    this.attempts.set(key, latest);
    if (!nudge || this.reuse.wasPointed(key, this.calls)) return undefined;
    this.context.count({ nudges: 1 });
    return nudge.kind === 'repeat' ? repeatNudge(call.command) : failureNudge(call.command, nudge.times, nudge.changed);
  }

  private warning(): string | undefined {
    const changes = takeNews(this.files, this.context.nameOf);
    if (changes.length === 0) return undefined;
    this.context.count({ staleWarnings: changes.length });
    return staleWarning(changes);
  }

  private view(): string | undefined {
    const { revision } = this.files;
    if (this.calls - this.lastView.call < VIEW_EVERY || revision === this.lastView.revision) return undefined;
    this.lastView = { call: this.calls, revision };
    return viewOf(this.files, this.context.nameOf);
  }

  private say(...parts: (string | undefined)[]): Answer {
    const context = lines(...parts);
    if (context) this.context.count({ bytesAdded: Buffer.byteLength(context) });
    return context ? { context } : {};
  }
}
