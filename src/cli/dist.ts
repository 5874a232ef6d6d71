import { fileURLToPath } from 'node:url';

/** The folder of the running bundle, which has the compiled hooks and the workbench's page beside it. */
export const DIST = fileURLToPath(new URL('.', import.meta.url));
