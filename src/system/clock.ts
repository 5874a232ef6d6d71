// Time asleep counts against no limit. No clock of the system can be trusted to leave it out: all of them run on while
// a process is stopped, and under a closed lid only Linux's steady clock stands still. So this one ticks, and takes a
// long silence between two ticks for sleep.

const TICK_MS = 1000;
/** Longer than a busy machine keeps a process waiting. */
const SILENCE_MS = 5000;

/** In milliseconds since the epoch. */
export interface Sleep {
  from: number;
  to: number;
}

export interface Clock {
  /** Milliseconds awake since the first reading. */
  now(): number;
  /** How long it has been awake without a break. */
  sinceSleep(): number;
  /** Whether it has slept since `now()` gave this reading. */
  sleptSince(reading: number): boolean;
  onWake(listener: (sleep: Sleep) => void): void;
  /** Aborted after `ms` awake. It keeps no process alive. */
  limit(ms: number): AbortSignal;
}

export function tickingClock(): Clock {
  const listeners: ((sleep: Sleep) => void)[] = [];
  let last: { wall: number; steady: number } | undefined;
  let [awake, wokeAt] = [0, 0];

  function now(): number {
    if (!last) setInterval(now, TICK_MS).unref();
    const reading = { wall: Date.now(), steady: performance.now() };
    const before = last ?? reading;
    last = reading;
    const passed = reading.steady - before.steady;
    // A silence still counts for a tick, so that every limit is reached in the end.
    awake += passed > SILENCE_MS ? TICK_MS : passed;
    if (reading.wall - before.wall > SILENCE_MS) {
      wokeAt = awake;
      for (const listener of listeners) listener({ from: before.wall, to: reading.wall });
    }
    return awake;
  }

  return {
    now,
    sinceSleep: () => now() - wokeAt,
    sleptSince(reading) {
      now();
      return wokeAt > reading;
    },
    onWake(listener) {
      now();
      listeners.push(listener);
    },
    limit(ms) {
      const [end, limit] = [now() + ms, new AbortController()];
      const look = () => (now() < end ? setTimeout(look, end - now()).unref() : limit.abort());
      look();
      return limit.signal;
    },
  };
}

export const awake = tickingClock();
