import type { Follower, Trees } from './trace.ts';

/** What decides how a toolchain's checks run. The auditor refuses a round that changes it. */
export interface Settings {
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

/** Where a runner or a linter finds its settings. */
export interface Tool {
  /** The first also says how to read a file that one of `configOptions` names. */
  configs?: SettingsFile[];
  configOptions?: string[];
  /** The files that it tests or lints. While the checkpoint has none, a change to its settings is only flagged. */
  examines?: RegExp;
  /** Options and keys whose values are files that it loads, which are protected whole. */
  loadOptions?: string[];
  loadKeys?: RegExp;
  /** Keys that name more files of settings, besides `extends`. */
  extendKeys?: RegExp;
  /** It reads one config in a folder, so a new one of the first kind hides the others, however empty it is. */
  readsOne?: boolean;
  /** It cannot run without a config, so the first one takes nothing away. */
  needsConfig?: boolean;
}

/** For JSON, YAML, TOML and INI, by dotted key; for a config in JavaScript, by the name of a property. */
export interface Selection {
  /** The keys that may not be added, changed or dropped; all, if it is left out. */
  keys?: RegExp;
  harmless?: RegExp;
  /** Keys whose list may grow. */
  growing?: RegExp;
  /** For a file whose name does not end in its format. */
  format?: 'toml' | 'yaml' | 'ini' | 'properties';
}

/**
 * With `kept` or `fixed`, a file of any format is searched for passages that start outside comments and strings. A match
 * that leaves a bracket open runs on to where that closes, so `/add_test\s*\(/` finds whole calls and `/^test\s*\{/` a
 * whole block. `^` and `$` mean a line's ends. Layout never counts, and nor does a passage that `harmless` matches.
 * With no selection at all, the whole file is protected.
 */
export interface SettingsFile extends Selection {
  name: RegExp;
  /** The subfolder that holds it, such as `.cargo`. */
  under?: string;
  /** It counts in the command's folder, and in those above and below that unless this says which. */
  where?: 'above' | 'below';
  /** Passages that may not be changed or dropped. More may come. */
  kept?: RegExp;
  /** Passages that may not be added either. */
  fixed?: RegExp;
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
