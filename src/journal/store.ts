// Moved. This file goes once nothing imports it.
export * from '../project/store.ts';
