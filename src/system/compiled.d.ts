// This folder's `*.main.ts` files, each as one script. `scripts/probes.mjs` writes the module.
export const SUPERVISOR: string;
export const LAUNCHER: string;
export const RELAY: string;
export const BRIDGE_INSIDE: string;
export const BRIDGE_OUTSIDE: string;
