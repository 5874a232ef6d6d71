// What the probes of all runners use of the process that they are loaded into.

export const isGiven = (pattern: RegExp): boolean => process.argv.slice(2).some((word) => pattern.test(word));

type Listener = (detail: unknown) => void;

const listeners: Record<string, Listener[]> = {};

function intercept(): void {
  const own = Object.getOwnPropertyDescriptor(process, 'emit')?.value;
  function emit(this: unknown, ...args: unknown[]) {
    const [event, detail] = args;
    // Jest gives each test file a copy of `process`.
    if (this === process && Object.keys(listeners).includes(event as string))
      for (const listener of listeners[event as string] ?? []) listener(detail);
    return (own ?? Object.getPrototypeOf(process).emit).apply(this, args);
  }
  Object.defineProperty(process, 'emit', { value: emit, writable: true, configurable: true });
}

/** As `process.on`, but a program can neither count this listener nor remove it. */
export function onProcess(event: string, listener: Listener): void {
  if (Object.keys(listeners).length === 0) intercept();
  listeners[event] = [...(listeners[event] ?? []), listener];
}

/** An event of the probes' own, from a runner that has all its test files in one process. */
export const NEXT_TEST_FILE = 'lh.next-test-file';

export function announce(event: string): void {
  for (const listener of listeners[event] ?? []) listener(undefined);
}

/** A runner's complaint that holds this name is known to be about the probe. */
export const HANDOVER = 'lh.report';

const KEY = Symbol.for(HANDOVER);

/** A runner loads its reporter by itself, after the preload has opened the report. This is where the two meet. */
export function handOver(value: unknown): void {
  Object.defineProperty(global, KEY, { value, configurable: true });
}

export const handedOver = <Value>(): Value => Reflect.get(global, KEY);
