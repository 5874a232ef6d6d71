/** `supervisor.main.ts` as one script. `scripts/probes.mjs` writes the module. */
export const SUPERVISOR: string;
