/** The text of each probe's file, by its installed path. `scripts/probes.mjs` writes the module. */
export const COMPILED: Record<string, string>;
