import type { Platform } from '../system/platform.ts';
import type { Checker } from './diagnostics/format.ts';
import type { Report } from './formats/report.ts';
import type { FoundCheck, Place } from './place.ts';
import type { CheckConfig, Skips } from './settings/declarations.ts';
import type { Grammar } from './syntax/grammar.ts';

export type Env = Record<string, string>;

/** All that the kit knows of one language or build tool. To add one, give it a folder here and a line in `list.ts`. */
export interface Toolchain {
  name: string;
  /** The checks that a project seems to have. It runs nothing. */
  detect?(place: Place, platform: Platform): FoundCheck[];
  /** Commands that may build the project, the likeliest first. */
  builds?(place: Place): string[];
  /** Other ways to start the same runner in `dir`, for a detected check that does not work as it stands. */
  otherSpellings?(run: string, dir: string): string[];
  files?: Files;
  language?: Language;
  syntax?: SyntaxSupport;
  programs?: Programs;
  wording?: Wording;
  /** The tools whose errors are read from a failed command's output. */
  checkers?: Checker[];
  /** Variables for every command that the auditor runs. `cache` is a writable folder that lasts between commands. */
  env?(cache: string, place: Place): Env;
  /** A shell line that runs in the sandbox before such a command. `folder` holds the toolchain's probe. */
  prelude?(folder: string, cache: string, place: Place): string | undefined;
  probe?: Probe;
  /** Its programs, and the settings that decide how they run. */
  settings?: CheckConfig;
  /** What skips a test, or leaves the others out. */
  skips?: Skips;
  copy?: CopySupport;
  downloads?: Downloads;
  installs?: Installs;
  packages?: Packages;
}

/** Patterns for a path from the repository's root. They add to the rules for any language, in `src/audit/judge/test-files.ts`. */
export interface Files {
  /** Code, as against data, prose and settings. */
  source?: RegExp;
  /** Tests, and what they lean on. */
  test?: RegExp;
  /** Manifests, lock files and the settings of tools. */
  setUp?: RegExp;
}

/** What it takes to put a project's earlier tests to its new code, and to see that a test was weakened. */
export interface Language {
  /** The files whose text is read. */
  files: RegExp;
  /** The files that hold test cases, as against helpers and fixtures. */
  cases: RegExp;
  /** Finds each import statement, so it has the flag `g`. */
  imports: RegExp;
  /** A pattern for `git grep` that finds an import of the file with this stem, unless those name it by its path. */
  importOf?(stem: string): string;
  /** Without it, every test may reach any change. */
  modules?: Modules;
  /** A line that asserts, in words other than `assert`, `expect` and `should`. */
  assertion?: RegExp;
  /** Set if the results name a package or a target, and no file. It gives the files that are built together one name. */
  unitOf?(path: string): string;
  /** The tests within a source file, where they can be told from the code around them. */
  inlineTests?(source: string): InlineTest[];
  /** Where they cannot: shows that a file in which a runner found tests is source as well. */
  testsInSource?: RegExp;
  /** Test files that the source may declare as its modules, and then cannot be built without. */
  declaredBySource?: RegExp;
}

/** What it takes to tell which tests can reach a file. */
export interface Modules {
  /** Gives the function that tells which of the tree's files one may load; undefined if its text does not show. */
  loader(tree: SourceTree): (path: string, text: string) => string[] | undefined;
  /** A runner may load such a file for any test. */
  sharedSetUp: RegExp;
  /** A test, or its helper, that says this runs code in another process. */
  startsPrograms: RegExp;
}

export interface SourceTree {
  paths: string[];
  read(path: string): string;
}

/** What it takes to find a change's statements and comments. */
export interface SyntaxSupport {
  files: RegExp;
  /** A parser is large, so it is loaded only when an audit needs it. */
  grammar(): Promise<{ grammar: Grammar }>;
  /** What silences a linter or a type checker, from the sign that opens the comment or attribute. */
  suppressions?: { wholeFile: RegExp; local: RegExp };
}

export interface InlineTest {
  /** The same in each version of the file, such as `mod tests`. */
  key: string;
  text: string;
}

/** Patterns for the words of a command line, by which one that runs no tests is known. */
export interface Programs {
  /** They run the word that follows. */
  launchers?: string[];
  /** They read the code without running it. */
  linters?: string[];
}

/** How the tools say things in their output. */
export interface Wording {
  /** Lines that tell nothing about a failure. */
  noise?: RegExp[];
  /** A launcher did not find what it was to run. */
  missingProgram?: RegExp[];
  /** The sandbox refused a Unix socket, another host, or a socket of any kind. */
  refusedUnixSocket?: RegExp[];
  refusedHost?: RegExp[];
  refusedSocket?: RegExp[];
  /** A runner lost a file's tests to an exit, and left that out of its report. */
  earlyExit?: RegExp[];
  /** The code does not compile. */
  uncompiled?: RegExp[];
  /** What only the toolchain's probe brings into it, besides the path of its folder. */
  probe?: RegExp[];
}

/** What a copy of the repository needs so that its tests run, and leave the real tree alone. */
export interface CopySupport {
  /** For a path that git ignores and that is the toolchain's own: what of it the copy gets, which may be nothing. */
  share?(path: string): Shared | undefined;
  /** `paths` are the files that matter most in the copy at `root`. `builds` is a folder that only copies use. */
  env?(copy: { root: string; paths: string[]; builds: string }): Env;
  /** For dependencies that a worktree has had copied to `path`: the files in them that name the place they came from. */
  bound?(path: string): string[];
  /**
   * For a path that git ignores: the files that find installed packages by relative paths, by their place in the copy or
   * worktree, with texts that do so from there. `linked`: the packages within the repository stay where they are.
   */
  relocated?(path: string, placeOf: (path: string) => string, linked: boolean): Record<string, string>;
  /** What makes commands use the code of the worktree at `root`, which has these files. */
  worktreeEnv?(root: string, files: string[]): Env;
}

/** How to tell what a package manager has done from what someone did by hand. */
export interface Installs {
  /** Sorts the changed files in a folder of dependencies, all of them by absolute paths. Undefined for another's folder. */
  sort(folder: string, files: ChangedDependency[], since: number): { edited: string[]; added: Package[] } | undefined;
  /** The project's own commands that write into its dependencies, such as one that generates a client. */
  generators?(place: Place): string[];
  /** The manifests and lock files. */
  manifests: RegExp;
  /** Whether such a file's text asks for the package. */
  declares(text: string, name: string): boolean;
  /** What these manifests, by their paths and texts, ask for and their lock files lack. */
  unlocked(texts: Map<string, string>): Unlocked[];
}

export interface ChangedDependency {
  path: string;
  isNew: boolean;
}

export interface Package {
  name: string;
  path: string;
  /** A pattern for `git grep` that finds code which loads it. */
  imported: string;
}

export interface Unlocked {
  name: string;
  manifest: string;
  lock: string;
  /** What brings the lock file up to date. */
  command: string;
}

export interface Shared {
  linked?: string[];
  copied?: string[];
  /** Its tool brings it up to date at each run, and so has to be able to write through the links. */
  isRebuilt?: true;
}

/**
 * How a runner comes to report each test, whatever script starts it.
 *
 * What the toolchain keeps in its `probe/` folder is installed where a command can read it and cannot change it:
 * `NAME.main.ts` with all that it imports as `NAME.cjs`, and any file that is not TypeScript as it is. `folder` is that
 * place. The results are the files in the command's reports folder: `*.xml` (JUnit), `*.trx`, `*.tap`, and
 * those that `probes/report.ts` writes.
 */
export interface Probe {
  /** Shell scripts that stand first on the PATH, by the program's name. `standInsFor` makes the usual kind. */
  standIns?(folder: string): Record<string, string>;
  /** The same, but only for a command that reports, and out of sight of its tests. `entry` is their place on the PATH. */
  runnerStandIns?(folder: string, entry: string): Record<string, string>;
  /** Variables that load the probe. `env` is what the command would have without them. */
  env?(folder: string, env: NodeJS.ProcessEnv): Env;
  /** The command, changed where it would itself take the probe away. */
  inCommand?(run: string, folder: string): string;
  /** Variables that are set only if results are wanted and `reports` can be written. `$LH_PROBE_FOLDER` names it too. */
  reportingEnv?(reports: string): Env;
  /** Commands that are sure to leave a report, so that its absence is a failure. */
  alwaysReports?: RegExp;
  /** Where in the project a runner leaves JUnit reports, if it cannot be told another place. Only fresh ones are read. */
  reportFolders?(place: Place): string[];
  /** What a failed command's output adds to its reports, such as a module that did not compile. */
  unreported?(output: string): Report;
}

/** How a package manager does without its caches under HOME, which the sandbox keeps read-only. */
export interface Downloads {
  /** The program that needs a writable cache for more than adding a dependency. */
  program?: string;
  /** Files that show a project in which that program cannot so much as run a test without one. */
  neededFor?: string[];
  /** Other projects hear nothing of it, even if they can reach a registry. */
  onlyIfNeeded?: true;
  /** Shell lines for an executor, which can reach a registry if `online`. */
  forExecutor(caches: Caches, online: boolean, has: (file: string) => boolean): string[];
  /** Shell lines that let a check find what an executor downloaded, if one did. */
  forChecks?(caches: Caches): string[];
  /** A command that an executor has to `run` with the new caches `before` another. */
  firstStep?(has: (file: string) => boolean): { run: string; before: string } | undefined;
}

export interface Caches {
  /** An agent can write here, so only sandboxed code may. */
  writable: string;
  /** No agent can write here. */
  guarded: string;
  /** A shell line that runs the toolchain's `probe/share.main.ts`, and evaluates what it prints. */
  share(...args: string[]): string;
}

/** What it takes to add a dependency, and to tell that one was added. */
export interface Packages {
  /** The files that list a project's own dependencies. */
  manifests: RegExp;
  listed(path: string, text: string): string[];
  /** The command that installs what the manifest in a folder asks for and updates the lock file, and where it runs. */
  install(place: Place): { dir: string; run: string } | undefined;
  registries: Registries;
}

/** Where a user names their registries. A variable counts as the line `NAME=value`. */
export interface Registries {
  /** `config` is the user's folder for settings. None may be a file of the project's. */
  files(env: NodeJS.ProcessEnv, folders: { home: string; config: string }): (string | undefined)[];
  /** A line that names one, and a line that does away with the public one. */
  names: RegExp;
  replaces: RegExp;
  /** The public one's hosts. */
  usual: string[];
}
