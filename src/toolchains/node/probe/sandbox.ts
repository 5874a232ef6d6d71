// Mends what breaks in Node's own workings when the sandbox restricts the network.
import { fstatSync } from 'node:fs';
import { printTo } from '../../probes/print.ts';

/** Node cannot tell what kind of stream a pipe is, and gives it one that drops all that is written. */
export function mendOutput(name: 'stdout' | 'stderr', fd: number): void {
  if (!fstatSync(fd).isSocket() || process[name].constructor.name !== 'Writable') return;
  process[name]._write = (chunk, _encoding, done) => {
    printTo(fd, chunk);
    done();
  };
}

/** tsx's launcher listens on a Unix socket, which the sandbox forbids. Only its watch mode needs an answer there. */
export function mendTsx(): void {
  const server: NodeJS.EventEmitter = require('node:net').Server.prototype;
  const { emit } = server;
  server.emit = function (event, ...args) {
    const [error] = args;
    const denied = event === 'error' && error?.code === 'EPERM' && /\/tsx-[^/]*\/\d+\.pipe$/.test(error.address);
    return denied ? emit.call(this, 'listening') : emit.call(this, event, ...args);
  };
}
