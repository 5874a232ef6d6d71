export interface Sandbox {
  /** Turns a program's argv into the argv that runs it confined, and unable to write in the folders `readOnly`. */
  (argv: readonly string[], readOnly?: string[]): string[];
  /** A stricter one, for where this one does not start. */
  fallback?: Sandbox;
}

/** What a confined command gets besides its folder and the temporary one. */
export interface Reach {
  network: boolean;
  writable?: string[];
}
