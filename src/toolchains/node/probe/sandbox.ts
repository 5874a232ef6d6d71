// Fixes what breaks in Node's own workings when the sandbox restricts the network.
import { fstatSync } from 'node:fs';
import { attempt } from '../../../system/errors.ts';
import { printTo } from '../../probes/print.ts';

/**
 * Node cannot tell what kind of stream a socket is, and gives it one that drops all that is written. Making the stream has
 * effects of its own, so this waits until the program asks for it.
 */
export function fixOutput(name: 'stdout' | 'stderr', fd: number): void {
  // Without `bigint`, this fills a buffer that the next `realpathSync` reads, which then does not follow links.
  if (!fstatSync(fd, { bigint: true }).isSocket()) return;
  const lazy = Object.getOwnPropertyDescriptor(process, name) as PropertyDescriptor;
  let fixed = false;
  function get() {
    const stream: NodeJS.WriteStream = lazy.get?.call(process);
    if (stream.constructor.name === 'Writable' && !fixed) {
      stream._write = (chunk, _encoding, done) => {
        printTo(fd, chunk);
        done();
      };
    }
    fixed = true;
    return stream;
  }
  if (lazy.get) Object.defineProperty(process, name, { ...lazy, get });
}

const LOOPBACK = {
  address: '127.0.0.1',
  netmask: '255.0.0.0',
  family: 'IPv4',
  mac: '00:00:00:00:00:00',
  internal: true,
};

/** The sandbox refuses the socket that lists the interfaces. Its network has only this one. */
export function fixInterfaces(): void {
  const os = require('node:os');
  if (attempt(os.networkInterfaces)) return;
  os.networkInterfaces = () => ({ lo: [{ ...LOOPBACK, cidr: '127.0.0.1/8' }] });
}

/** tsx's launcher listens on a Unix socket, which the sandbox forbids. Only its watch mode needs an answer there. */
export function fixTsx(): void {
  const server: NodeJS.EventEmitter = require('node:net').Server.prototype;
  const { emit } = server;
  server.emit = function (event, ...args) {
    const [error] = args;
    const denied = event === 'error' && error?.code === 'EPERM' && /\/tsx-[^/]*\/\d+\.pipe$/.test(error.address);
    return denied ? emit.call(this, 'listening') : emit.call(this, event, ...args);
  };
}
