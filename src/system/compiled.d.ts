// `supervisor.main.ts` and `launcher.main.ts`, each as one script. `scripts/probes.mjs` writes the module.
export const SUPERVISOR: string;
export const LAUNCHER: string;
