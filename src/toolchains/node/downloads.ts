import { join } from 'node:path';
import { exportLines } from '../probes/variables.ts';
import type { Downloads } from '../toolchain.ts';

/** pnpm reads npm's variables, and npm warns of those that it does not know. So only a pnpm project gets them. */
function pnpmVariables(folder: string, isInUse: boolean): Record<string, string> {
  if (!isInUse) return { PNPM_HOME: join(folder, 'pnpm') };
  const settings = {
    store_dir: join(folder, 'pnpm/store'),
    cache_dir: join(folder, 'pnpm/cache'),
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) => ['npm', 'pnpm'].map((tool) => [`${tool}_config_${key}`, value])),
  );
}

/** pnpm adds nothing to a node_modules that was linked from another store, and asks before it replaces one. */
const PNPM_RELINK = 'pnpm install --config.confirm-modules-purge=false';

export const downloads: Downloads = {
  forExecutor({ writable }, online, has) {
    const variables = { npm_config_cache: join(writable, 'npm'), ...pnpmVariables(writable, has('pnpm-lock.yaml')) };
    return online ? exportLines(variables) : [];
  },
  firstStep: (has) => (has('pnpm-lock.yaml') ? { run: PNPM_RELINK, before: 'pnpm add' } : undefined),
};
