import type { Selection, SettingsFile, Tool } from './tool.ts';
import type { Follower, Trees } from './trace.ts';

/** What decides how a toolchain's checks run. The auditor refuses a round that changes it. */
export interface CheckConfig {
  programs: Program[];
  syntax?: Syntax;
  /** A shell script that holds such a command is there to check. */
  testCommand?: RegExp;
  /** Whether a manifest offers the file to the project's users, so that it is no checking script. */
  isEntryPoint?(files: Trees, path: string): Promise<boolean>;
}

/** A program that a command may call. Every entry that fits a call applies to it. */
export interface Program extends Tool {
  /** Matches the program's name, without its folder. */
  name: RegExp;
  /** Matches its arguments, joined by spaces, if only some calls count. */
  when?: RegExp;
  /** As an `on: edit` check, it is given only the files that it `examines`. */
  lints?: boolean;
  /** It runs the command in its arguments, after `verb`. `valued` are its options that take a value. */
  launches?: { verb?: string; valued?: string[] };
  /** For what no table can say, such as the scripts that a task runner calls. */
  follow?: Follower;
  /** A variable whose value `follow` gets as arguments. */
  optionsVariable?: string;
}

/** How to read the scripts and configs that are written in a toolchain's language. */
export interface Syntax {
  files: RegExp;
  /** Matches a `#!` line. */
  interpreter: RegExp;
  /** A file that a runner finds tests in. */
  declaresTests: RegExp;
  /** The code without layout and comments; for a config, only what is selected. */
  plain(source: string, selection?: Selection): string;
  /** The strings in a config's properties of these names. */
  valuesOf?(source: string, keys: RegExp): string[];
  /** What the code imports by a relative path, and the paths that such a name may mean, as it is written first. */
  imports?(source: string): string[];
  pathsFor?(specifier: string): string[];
}

/**
 * Marks in a file of tests. In each pattern the group `title` is the test's name. The audit learns of a skip from the
 * runner's results, so `skip` only serves to warn an executor early. A new `focus`, whose group `mark` is the marker
 * as it is written, fails the round.
 */
export interface Skips {
  files: RegExp;
  skip: RegExp[];
  focus?: RegExp[];
  /** The text that the patterns search, if not the source without its comments. */
  code?(source: string, path: string): string;
}

/** The usual entry for a linter. */
export const linter = (name: RegExp, examines: RegExp, ...configs: SettingsFile[]): Program => ({
  name,
  examines,
  configs,
  configOptions: ['-c', '--config'],
  lints: true,
  readsOne: true,
});
