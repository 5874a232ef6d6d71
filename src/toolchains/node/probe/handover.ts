// A runner loads its reporter by itself, after the preload has opened the report. This is where the two meet.

const KEY = Symbol.for('lh.report');

export function handOver(value: unknown): void {
  Object.defineProperty(global, KEY, { value, configurable: true });
}

export const handedOver = <Value>(): Value => Reflect.get(global, KEY);
