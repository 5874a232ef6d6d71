export * from '../installation.ts';
