// A read counts only when the command's output is the file's text. That also proves that the command could read it.
import { type Ranges, rangesOf } from './ranges.ts';
import type { Read } from './reads.ts';
import type { TextFile } from './text-file.ts';

/** What a read prints from this version of its file. */
export class Printout {
  readonly lines: number[];
  readonly ranges: Ranges;

  constructor(
    readonly read: Read,
    readonly file: TextFile,
  ) {
    this.lines = read.lines(file.count);
    this.ranges = rangesOf(this.lines);
  }

  private row(line: number): string {
    return (this.read.numbered ? `${String(line).padStart(6)}\t` : '') + this.file.text(line, line);
  }

  /** Undefined if it is sure to be longer than `limit`. A character takes at most three bytes. */
  text(limit: number): string | undefined {
    if (this.file.sizeOf(this.ranges) > limit * 3) return undefined;
    const [[first, last] = [1, 0]] = this.ranges;
    const inOnePiece = !this.read.numbered && this.lines.length === last - first + 1 && this.ranges.length === 1;
    return inOnePiece ? this.file.text(first, last) : this.lines.map((line) => this.row(line)).join('');
  }

  /** The lines that are left at the two ends of an output that the host has cut. */
  leftIn([head, tail]: [string, string] = ['', '']): Ranges {
    const left: number[] = [];
    for (const line of this.lines) {
      const row = this.row(line);
      if (!head.startsWith(row)) break;
      head = head.slice(row.length);
      left.push(line);
    }
    const ending: number[] = [];
    for (const line of this.lines.toReversed()) {
      const row = this.row(line);
      if (!tail.endsWith(row)) break;
      tail = tail.slice(0, -row.length);
      ending.push(line);
    }
    return rangesOf(left.concat(ending.reverse()));
  }
}

/** Finds each printout in the output, in order. `exact` says that the output holds nothing else. */
export function findPrintouts(printouts: Printout[], output: string): { whole: boolean[]; exact: boolean } {
  let at = 0;
  let exact = true;
  const whole = printouts.map((printout) => {
    const text = printout.text(output.length);
    const found = text === undefined ? -1 : output.indexOf(text, at);
    if (found !== at) exact = false;
    if (text === undefined || found < 0) return false;
    at = found + text.length;
    // Some programs end a last line that the file leaves open.
    if (text && !text.endsWith('\n') && output[at] === '\n') at++;
    return true;
  });
  return { whole, exact: exact && at === output.length };
}
