// A statement that a change has written, and what is known of the tests that run it.

import type { SourceStatement } from '../../toolchains/syntax/statements.ts';
import type { Observed } from '../../workspace/results/lists.ts';

export interface NewStatement extends SourceStatement {
  file: NewFile;
  /** Its place among all the file's statements. */
  index: number;
  /** It lies in a function of a name that the changed files did not have before. */
  inNewFunction: boolean;
}

export interface NewFile {
  path: string;
  text: string;
  isNew: boolean;
  /** The toolchain that parsed it. Without one, its statements are just its lines. */
  toolchain?: string;
  isCompiled?: boolean;
}

/** A command, and those of its test files that run a statement. Without `files`, any of them may. */
export interface TestReach {
  command: Observed;
  files?: string[];
}

export interface MeasuredStatement extends NewStatement {
  /** `unloaded`: no test so much as loads its file. */
  status: 'run' | 'missed' | 'unloaded' | 'unknown';
  reach: TestReach[];
  /** For a branch: no test takes it. */
  isNeverTaken?: boolean;
  /** The tests may run it from a build's output. */
  needsBuild: boolean;
}

export const isMissed = ({ status }: MeasuredStatement): boolean => status === 'missed' || status === 'unloaded';
