// A runner loads its reporter by itself, after the preload has opened the report. This is where the two meet.

const globals = globalThis as Record<symbol, unknown>;

/** A runner's complaint that holds this name is known to be about the probe. */
export const HANDOVER = 'lh.report';

export function handOver(value: unknown): void {
  globals[Symbol.for(HANDOVER)] = value;
}

export const handedOver = <Value>(): Value => globals[Symbol.for(HANDOVER)] as Value;
