// All that `init`, `doctor` and `uninstall` ask of a host. Each host's folder has one `setup.ts` that answers.
import type { HostName } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import type { FileEdit, Undo } from './changes.ts';
import type { Finding } from './finding.ts';
import type { RoleFormat } from './roles.ts';

/** The user's word on what is personal, from a flag or a question. Undefined leaves it as it is. */
export interface Consents {
  trust?: boolean;
  sandbox?: boolean;
  loopback?: boolean;
  /** The user has read what trust enables. */
  isTrustExplained?: boolean;
}

/** `--NAME` and `--no-NAME` of `init`. */
interface ConsentFlag {
  name: 'trust' | 'sandbox' | 'loopback';
  help: { on: string; off: string };
  /** `--NAME` is refused for other hosts, where the user would count on an effect that it does not have. */
  isExclusive: boolean;
}

export type AskConsent = (explanation: string, question: string) => Promise<boolean>;

export interface Installation {
  project: Project;
  changes: FileEdit[];
  consents: Consents;
  found(finding: Finding): void;
}

/** What `init` tells of one host when the files are written. */
export interface InstallReport {
  findings: Finding[];
  /** Consent was given, and has no effect. */
  isConsentInVain: boolean;
  /** The last word, where the host lacks consent and is the only one. */
  withoutConsent?: string;
  /** What to do when the host first starts here. */
  atFirstStart?: string;
}

interface Launch {
  command: string;
  args: string[];
  shell?: boolean;
}

export interface HostSetup {
  name: HostName;
  title: string;
  /** The version of its program. It throws unless the kit can work with that. */
  requireProgram(): Promise<string>;
  /** Whether it loads a project's hooks when it starts in a folder below. */
  startsInSubfolder: boolean;
  /** The sandbox that checks run in. */
  sandbox: { name: string; fix(): string };

  // Its files.
  /** Those that get entries of the kit's, each with what those are for. */
  files: Record<string, string>;
  /** The paths without which a clone has no working hooks. */
  committed: string[];
  /** Those that `init` may make for it, deepest first. */
  folders: string[];
  roles: RoleFormat;
  /** A file that names the kit, and how, even once it no longer parses. */
  marker: { file: string; pattern: RegExp };
  /** Whether something of the kit's is in the user's personal settings for the project. */
  hasPersonalEntries?(project: Project): boolean;
  /** Its folder in a project, and the one that it reads for all projects. */
  configFolder: { name: string; global(): string };

  // `init`.
  flags: ConsentFlag[];
  requireWorkablePlace?(project: Project): void;
  /** Asks for what the flags have left open, if it is needed. `changes` are those that `init` is about to make. */
  askConsent(project: Project, given: Consents, changes: FileEdit[], ask: AskConsent): Promise<Consents>;
  entryChanges(project: Project, consents: Consents): FileEdit[];
  /** Calls `write`, and keeps the host's own records in step with it. If that fails, all is as it was. */
  commitInstall?(installation: Installation, write: () => Promise<Undo>): Promise<Undo>;
  installReport(project: Project, consents: Consents): Promise<InstallReport>;

  // `doctor`.
  /** How its entries start the two hook scripts. */
  launch: { hook: Launch; server: Launch };
  /** Unless `canRun`, the host itself is not asked. It never rejects. */
  examine(project: Project, canRun: boolean): Promise<Finding[]>;
  /** For a host whose sessions under `run` depend on the user's consent: why one would skip the hooks. */
  headlessFailure?(project: Project): Promise<Finding | undefined>;

  // `uninstall`. `isLast`: no other installation shares this worktree's records.
  entryRemovals(project: Project): FileEdit[];
  /** Whether the host's own records have something left to take back. */
  hasRecordsLeft?(project: Project, isLast: boolean): boolean;
  /** Comes before the changes. What it returns comes after them, and tells the user of what it had to leave. */
  prepareUninstall?(project: Project, changes: FileEdit[], isLast: boolean): Promise<() => Promise<string | undefined>>;
}
