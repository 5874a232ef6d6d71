import type { PartsReader } from './parts.ts';
import type { Tool } from './tool.ts';

/** The checkpoint and the working tree, side by side. All paths are from the repository's root. */
export interface Trees {
  changed: ReadonlyMap<string, unknown>;
  /** Each folder above a changed path. */
  touched: ReadonlyMap<string, unknown>;
  /** Whether the checkpoint has this file. */
  had(path: string): boolean;
  before(path: string): Promise<string | undefined>;
  after(path: string): Promise<string | undefined>;
  /** The names in a folder, on either side. */
  names(folder: string): string[];
  /** The path that a word names when read in `dir`, unless that is outside the repository. */
  locate(dir: string, word: string): string | undefined;
  /** The paths below `folder` that a glob matches, on either side. */
  glob(folder: string, pattern: string): string[];
}

/** A file that a command depends on. */
export interface Watch {
  path: string;
  /** Left out, it is all of the file but its layout and comments. */
  parts?: PartsReader;
  /** The files that these parts govern. While the checkpoint has none, the project is only being set up. */
  governs?: { folder: string; files: RegExp };
  /** Why a change is only flagged, if it is. */
  mild?: (before: string | undefined, after: string | undefined) => string | undefined;
}

/** For what a command calls but the checkpoint does not have yet. */
export const FIRST_DEFINITION = (): string => 'defined for the first time';

/** One program with its arguments, and the folder it runs in. */
export interface ProgramCall {
  program: string;
  args: string[];
  dir: string;
}

/** Follows one command through the checkpoint, and notes what it depends on. */
export interface Trace {
  files: Trees;
  /** A policy's check is there to judge; a criterion often runs the very program that is being written. */
  isCheck: boolean;
  watch(watch: Watch): void;
  /** Follows shell text. `script` is the file that it comes from. */
  shell(text: string, dir: string, script?: string): Promise<void>;
  call(words: string[], dir: string): Promise<void>;
  /** Follows a file that is run, if it does the checking. `sourced`: it is part of a script that does. */
  run(word: string | undefined, dir: string, sourced?: boolean): Promise<void>;
  /** Watches a tool's settings, as it finds them from `dir`. */
  configure(tool: Tool, dir: string, args?: string[]): Promise<void>;
  /** The project's file that a module's name means, if it means one. */
  resolve(dir: string, specifier: string): string | undefined;
  /** Whether any toolchain knows settings for a program of this name. */
  isTool(program: string): boolean;
  /** True the first time, which is what ends a cycle. */
  first(...key: string[]): boolean;
}

export type Follower = (trace: Trace, call: ProgramCall) => Promise<void> | void;
