// Moved. This file goes once nothing imports it.
export * from '../project/hook-log.ts';
