import type { Stage } from '../stage.ts';

/** Files that the commands have been seen to write for the first time. */
export const byproductFiles: Stage = ({ byproducts: { fresh } }) =>
  fresh.length > 0 ? [{ kind: 'byproducts', paths: fresh }] : [];
