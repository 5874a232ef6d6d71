// A seccomp program that refuses Unix and VM sockets. A network namespace does not close them, and through Docker's or
// the session bus a command could have anything run.
import { InputError } from './errors.ts';

const ARCHITECTURES: Record<string, { id: number; socket: number; socketpair: number }> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199 },
};

const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
/** Offsets in `struct seccomp_data`. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [ALLOW, EPERM] = [0x7fff0000, 0x50001];
const [AF_UNIX, AF_VSOCK, SOCK_STREAM, SOCK_SEQPACKET, TYPE_MASK] = [1, 40, 1, 5, 0xf];
/** A ring can make a socket with no `socket` call. */
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;

/** An operation, its operand, and how many to skip if its test holds and if it does not. */
type Instruction = [code: number, operand: number, ifSo?: number, ifNot?: number];

const refuseIf = (test: number, value: number): Instruction[] => [
  [test, value, 0, 1],
  [RETURN, EPERM],
];
const allowIf = (value: number): Instruction[] => [
  [IF_EQUAL, value, 0, 1],
  [RETURN, ALLOW],
];
const forCall = (call: number, ...body: Instruction[]): Instruction[] => [[IF_EQUAL, call, 0, body.length], ...body];

export function socketFilter(arch: string): Buffer {
  const known = ARCHITECTURES[arch];
  if (!known) throw new InputError(`The kit cannot confine a command on ${arch} without Codex.`);
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, known.id, 1, 0],
    [RETURN, EPERM],
    [LOAD, CALL],
    ...refuseIf(IF_AT_LEAST, X32_CALLS),
    ...refuseIf(IF_EQUAL, IO_URING_SETUP),
    ...forCall(known.socket, [LOAD, FIRST_ARGUMENT], ...refuseIf(IF_EQUAL, AF_UNIX), ...refuseIf(IF_EQUAL, AF_VSOCK), [
      RETURN,
      ALLOW,
    ]),
    // Node's pipes are pairs of streams. One of a pair of datagram sockets could still send to any path.
    ...forCall(
      known.socketpair,
      [LOAD, SECOND_ARGUMENT],
      [AND, TYPE_MASK],
      ...allowIf(SOCK_STREAM),
      ...allowIf(SOCK_SEQPACKET),
      [RETURN, EPERM],
    ),
    [RETURN, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [at, [code, operand, ifSo = 0, ifNot = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, at * 8);
    bytes.set([ifSo, ifNot], at * 8 + 2);
    bytes.writeUInt32LE(operand, at * 8 + 4);
  }
  return bytes;
}
