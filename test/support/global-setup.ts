import { scratchRoot } from './scratch.ts';

/** Made here so that the workers share one scratch root, which goes when the whole run ends. */
export default function setup(): void {
  scratchRoot();
}
