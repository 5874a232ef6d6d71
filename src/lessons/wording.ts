// Moved. This file goes once nothing imports it.
export * from '../journal/wording-id.ts';
