import { compileProbes } from '../../scripts/probes.mjs';
import { scratchRoot } from './scratch.ts';

export default async function setup(): Promise<void> {
  // Made here so that the workers share one scratch root, which goes when the whole run ends.
  scratchRoot();
  await compileProbes();
}
