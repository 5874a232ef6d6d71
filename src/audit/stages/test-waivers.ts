import type { Stage } from '../stage.ts';

/** The waivers that the stages before this one have used on tests. */
export const testWaivers: Stage = ({ tests }) => tests.waivers.newUses();
