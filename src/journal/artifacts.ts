// The files that are kept as evidence: what a command left in $LH_ARTIFACTS, and a reviewer's screenshots.
import type { Unread } from '../system/plain-file.ts';

/** For one command, or one review. */
export const ARTIFACT_LIMITS = { files: 100, bytes: 25 * 1024 * 1024, depth: 8, name: 240 };

export interface Artifact {
  /** Its path below $LH_ARTIFACTS, with forward slashes. */
  name: string;
  bytes: number;
}

export type Omission = Unread | 'too-many' | 'too-deep' | 'odd-name' | 'not-copied' | 'unrecorded';

export interface Artifacts {
  /** The folder that holds them, in the run's `logs` folder. */
  folder: string;
  files: Artifact[];
  /** For each cause, the first few names and how many there were. */
  leftOut: { why: Omission; names: string[]; count: number }[];
}

/** As `status --json` lists it. */
export interface ListedArtifact extends Artifact {
  /** The check's name or the criterion's id; `review` for a screenshot. */
  from: string;
  /** Its path in the run's `logs` folder. */
  file: string;
}

export const listed = (from: string, artifacts?: Artifacts): ListedArtifact[] =>
  artifacts?.files.map((one) => ({ ...one, from, file: `${artifacts.folder}/${one.name}` })) ?? [];

interface Ran {
  name: string;
  log: string;
  artifacts?: Artifacts;
}

/** The commands that left something. A criterion that repeats a check shares its run, which counts as the check's. */
export function withArtifacts<Result extends Ran>(results: Result[] = []): (Result & { artifacts: Artifacts })[] {
  const left = results.filter((result): result is Result & { artifacts: Artifacts } => !!result.artifacts);
  return [...new Map(left.map((result) => [result.log, result])).values()];
}

export const artifactsOf = (results?: Ran[]): ListedArtifact[] =>
  withArtifacts(results).flatMap(({ name, artifacts }) => listed(name, artifacts));
