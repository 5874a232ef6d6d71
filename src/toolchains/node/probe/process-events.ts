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
