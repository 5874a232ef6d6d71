export * from '../../workspace/run/command.ts';
