// A runner loads its reporter by itself, after the preload has opened the report. This is where the two meet.

/** A runner's complaint that holds this name is known to be about the probe. */
export const HANDOVER = 'lh.report';

const KEY = Symbol.for(HANDOVER);

export function handOver(value: unknown): void {
  Object.defineProperty(global, KEY, { value, configurable: true });
}

export const handedOver = <Value>(): Value => Reflect.get(global, KEY);
