import type { Comparison } from './comparison.ts';
import type { PartsReader } from './parts.ts';

/** A file that a command depends on. */
export interface Watch {
  path: string;
  parts: PartsReader;
  /** The files that these parts govern. While the base has none, the project is only being set up. */
  governs?: { folder: string; files: RegExp };
  /** Why a change is only flagged, if it is. */
  mild?: (before: string | undefined, after: string | undefined) => string | undefined;
}

/** One program with its arguments, and the folder it runs in. */
export interface Call {
  program: string;
  args: string[];
  dir: string;
}

/** Follows one command through the base, and notes what it depends on. */
export interface Trace {
  files: Comparison;
  /** A policy's check is there to judge; a criterion often runs the very program that is being written. */
  isCheck: boolean;
  watch(watch: Watch): void;
  /** Follows shell text. `script` is the file that it comes from. */
  shell(text: string, dir: string, script?: string): Promise<void>;
  call(words: string[], dir: string): Promise<void>;
  /** True the first time, which is what ends a cycle. */
  first(...key: string[]): boolean;
}

export type Follower = (trace: Trace, call: Call) => Promise<void> | void;

/** For what a command calls but the base does not have yet. */
export const FIRST_DEFINITION = (): string => 'defined for the first time';

/** The values given to these options, as `--name value` or `--name=value`. */
export function optionValues(args: string[], names: string[]): string[] {
  return args.flatMap((arg, at) => {
    if (names.includes(arg)) return args.slice(at + 1, at + 2);
    const name = names.find((option) => arg.startsWith(`${option}=`));
    return name ? [arg.slice(name.length + 1)] : [];
  });
}

/** The arguments from the first that is neither an option nor the value of one in `valued`. */
export function afterOptions(args: string[], valued: string[] = []): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !valued.includes(args[index - 1] ?? ''));
  return at < 0 ? [] : args.slice(at);
}

export function operands(args: string[], valued: string[] = []): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !valued.includes(args[at - 1] ?? ''));
}
