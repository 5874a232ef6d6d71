export { loadTests } from '../workspace/results/lists.ts';
export * from '../workspace/results/tests.ts';
