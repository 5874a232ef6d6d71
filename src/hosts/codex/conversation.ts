import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { Recent } from '../../system/recent.ts';
import type { ToolCall } from '../events.ts';
import type { CommandEnd, Conversation, Delivered } from '../host.ts';
import { type ReadAccess, readAccessOf } from './access.ts';
import { type Printer, printerOfCall, printerOfScript } from './script.ts';
import { latestTurn } from './transcript.ts';
import { GAP, type TranscriptEntry, TranscriptTail } from './transcript-tail.ts';

const BYTES_PER_TOKEN = 4;
const MAX_OPEN_CALLS = 64;
const MAX_ENDINGS = 16;

/** A call of the model's that has not ended. */
interface OpenCall {
  script: boolean;
  source: string;
  /** Worked out when first needed. */
  printer?: Printer | null;
  /** Set when a script goes on in the background. */
  cell?: string;
  awaited: [text: string, receipt: Delivered][];
}

function printerOf(open: OpenCall): Printer | null {
  if (open.printer === undefined) open.printer = (open.script ? printerOfScript : printerOfCall)(open.source) ?? null;
  return open.printer;
}

const realOrSame = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;

function textsOf(output: unknown): string[] {
  return Array.isArray(output) ? output.map((item) => String(item?.text ?? '')) : [String(output)];
}

/** The transcript keeps an output whole, and notes the budget that Codex cuts it to on its way to the model. */
function withinBudget(texts: string[], tokens: unknown): string[] {
  let left = typeof tokens === 'number' ? tokens : 0;
  return texts.filter((text) => {
    left -= Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
    return left >= 0;
  });
}

/** What a thread's transcript says about the model's side of its tool calls. What it does not say is never assumed. */
export class CodexConversation implements Conversation {
  access: ReadAccess | undefined;
  request = 0;
  private cwd = '';
  private readonly tail: TranscriptTail;
  private readonly open = new Map<string, OpenCall>();
  /** The cell that each `wait` call is about. */
  private readonly waits = new Recent<string, string>(MAX_OPEN_CALLS);
  private readonly endings = new Recent<string, CommandEnd>(MAX_ENDINGS);
  /** Set once a script may be running that is not in `open`. */
  private overflowed = false;

  constructor(readonly transcript: string) {
    this.tail = new TranscriptTail(transcript);
  }

  /** Reads on. False if the model may have lost part of its history meanwhile. */
  catchUp(): boolean {
    let intact = true;
    for (const entry of this.tail.news()) {
      const { type, payload = {} } = entry;
      if (entry === GAP || type === 'compacted' || payload.type === 'thread_rolled_back') intact = false;
      if (entry === GAP) this.afterGap();
      else if (type === 'turn_context') this.settle(payload.cwd, payload.permission_profile);
      else if (type === 'response_item') this.take(entry);
      else if (payload.item) this.noteEnding(payload.item as Record<string, unknown>);
    }
    return intact;
  }

  /** Whether this command's output goes to the model and nowhere else. */
  printsOnly(call: ToolCall): boolean {
    return this.carrierOf(call) !== undefined;
  }

  /** Asks to be told when the model has this call's output. */
  receiptFor(call: ToolCall): Delivered | undefined {
    const carrier = this.carrierOf(call);
    if (!carrier || carrier.cell || carrier.awaited.length >= MAX_OPEN_CALLS) return undefined;
    const receipt = { delivered: false };
    carrier.awaited.push([call.output, receipt]);
    return receipt;
  }

  /** How a command ended, which no hook is told. It can be asked for once. */
  takeEnd({ id }: ToolCall): CommandEnd | undefined {
    const ending = this.endings.get(id);
    this.endings.delete(id);
    return ending;
  }

  private carrierOf({ id, command, cwd }: ToolCall): OpenCall | undefined {
    // Nothing ties a nested call to its script, so every script that is running must be harmless.
    const direct = this.open.get(id);
    const suspects = direct ? [direct] : [...this.open.values()].filter(({ script }) => script);
    if ((this.overflowed && !direct) || !suspects.every(printerOf)) return undefined;
    const [carrier, rival] = suspects.filter((open) => open.printer?.strings.includes(command));
    // Some versions of Codex give a hook the session's folder whatever the call's `workdir` is.
    const here = (folder?: string) => folder !== undefined && resolve(this.cwd, folder) === cwd;
    return !rival && carrier?.printer?.workdirs.every(here) ? carrier : undefined;
  }

  private afterGap(): void {
    for (const [id, open] of this.open) if (!open.script || printerOf(open)) this.open.delete(id);
    const turn = latestTurn(this.transcript);
    this.settle(turn?.cwd, turn?.permissions);
  }

  private settle(cwd: unknown, permissions: unknown): void {
    this.cwd = String(cwd);
    this.access = readAccessOf(permissions, realOrSame);
  }

  private noteEnding({ id, exit_code: exitCode, aggregated_output: output }: Record<string, unknown>): void {
    if (typeof exitCode === 'number') this.endings.set(String(id), { exitCode, output: String(output ?? '') });
  }

  private take({ payload = {}, metadata }: TranscriptEntry): void {
    const id = String(payload.call_id);
    const source = String(payload.input ?? payload.arguments);
    if ('output' in payload) this.close(id, textsOf(payload.output), metadata?.fallback_token_limit_override);
    else if (payload.name === 'wait') this.waits.set(id, /"cell_id":\s*"?(\w+)/.exec(source)?.[1] ?? '');
    else if (payload.name !== 'exec' && payload.name !== 'exec_command') return;
    else if (this.open.size >= MAX_OPEN_CALLS) this.overflowed = true;
    else this.open.set(id, { script: payload.name === 'exec', source, awaited: [] });
  }

  private close(id: string, texts: string[], budget: unknown): void {
    this.request++;
    const [status = ''] = texts;
    const ended = /^Script (completed|failed|terminated)/.test(status);
    const cell = this.waits.get(id);
    if (cell && ended) for (const [key, open] of this.open) if (open.cell === cell) this.open.delete(key);
    const open = this.open.get(id);
    if (!open) return;
    const shown = open.awaited.length > 0 ? withinBudget(texts, budget) : [];
    for (const [text, receipt] of open.awaited.splice(0)) {
      const holds = (form: string) => shown.some((item) => item.includes(form));
      receipt.delivered = holds(text) || holds(JSON.stringify(text).slice(1, -1));
    }
    open.cell ??= /^Script running with cell ID (\w+)/.exec(status)?.[1];
    // A script outlives a result when it yields, when it calls notify(), and perhaps when its turn is interrupted.
    const goesOn = open.script && !ended && (open.cell || /abort/i.test(status) || open.source.includes('notify'));
    if (!goesOn || printerOf(open)) this.open.delete(id);
  }
}
