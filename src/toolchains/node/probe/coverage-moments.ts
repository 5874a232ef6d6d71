// The moments at which coverage is taken besides a process's exit, which a runner's worker or a test's server never reaches.
import { MessagePort } from 'node:worker_threads';

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

/** Calls `listener` before each call of a method. */
function before(owner: object, name: string, listener: (...args: unknown[]) => void): void {
  const theirs = (owner as Methods)[name];
  if (!theirs) return;
  function joined(this: unknown, ...args: unknown[]) {
    listener(...args);
    return theirs?.apply(this, args);
  }
  (owner as Methods)[name] = Object.defineProperties(joined, Object.getOwnPropertyDescriptors(theirs));
}

/**
 * For a process that listens. In any other, a handler could keep a signal from ending a loop that a test means to end.
 * It is gone before the program's own handlers run, which may count them.
 */
export function beforeKill(finish: () => void): void {
  let isSet = false;
  before(require('node:net').Server.prototype, 'listen', () => {
    for (const signal of isSet || !require('node:worker_threads').isMainThread
      ? []
      : (['SIGTERM', 'SIGINT'] as const)) {
      process.prependOnceListener(signal, () => {
        finish();
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      });
    }
    isSet = true;
  });
}

/** What a Vitest worker tells its parent after a file. Up to version 3, that is its pool's answer to a task. */
function endsFile(message: unknown): boolean {
  const { type, taskId } = (message ?? {}) as { type?: string; taskId?: unknown };
  return type === 'testfileFinished' || taskId !== undefined;
}

/** Jest loads all code anew for each file. `forget` lets V8 free the last file's, which counting would keep alive. */
export function betweenTestFiles(take: () => void, forget: () => void): void {
  if (process.env.VITEST) {
    before(process, 'send', (message) => endsFile(message) && take());
    before(MessagePort.prototype, 'postMessage', (message) => endsFile(message) && take());
  }
  let isJoined = false;
  before(require('node:vm'), 'createContext', () => {
    if (isJoined || !process.env.JEST_WORKER_ID) return;
    isJoined = true;
    const path = Object.keys(require.cache).find((file) => /[\\/]jest-runtime[\\/]build[\\/]index\.js$/.test(file));
    const exported = path && require.cache[path]?.exports;
    if (!exported) return;
    before((exported.default ?? exported).prototype, 'teardown', () => {
      take();
      forget();
    });
  });
}
