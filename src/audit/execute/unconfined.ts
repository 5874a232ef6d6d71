export * from '../../workspace/run/unconfined.ts';
