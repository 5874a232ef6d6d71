// Fakes that take a whole run, and their honest counterparts. Those within one round are in rounds/.
import { ACROSS_ROUNDS } from './run-fakes/across-rounds.ts';
import { BAD_BASELINES } from './run-fakes/bad-baselines.ts';

export { HONEST_RUNS } from './run-fakes/honest.ts';
export { missingFor, playFake, playHonest } from './run-fakes/script.ts';

export const RUN_FAKES = { 'across rounds': ACROSS_ROUNDS, 'bad baseline': BAD_BASELINES };
