export * from '../commands.ts';
