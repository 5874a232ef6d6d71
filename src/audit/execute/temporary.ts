export * from '../../workspace/temporary.ts';
