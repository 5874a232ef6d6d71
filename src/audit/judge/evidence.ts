export * from '../../workspace/results/excerpts.ts';
