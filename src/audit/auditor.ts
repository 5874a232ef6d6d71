export * from '../workspace/auditor.ts';
