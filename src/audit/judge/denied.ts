// Tells from a command's output that the sandbox refused it something.

import { HAS_PRIVATE_LOOPBACK } from '../../hosts/codex/loopback.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { clip, oneLine } from '../../system/text.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

// How Node, Python, Go, Rust and curl word each refusal. A refused connection is not among them: a test whose own
// server is down says the same.
const UNIX_SOCKET = anyOf(
  /\b(listen|connect) EPERM:? (operation not permitted )?(?!operation )[^\s:]+(?=\s|$)/,
  /\b(listen|dial) unix\w* .{0,200}operation not permitted/,
  /\[Errno 1\] Operation not permitted(?<=\bAF_UNIX\b[\s\S]{0,3000})/,
);

const OUTSIDE = anyOf(
  /\bEAI_AGAIN\b|\bconnect ENETUNREACH\b|network is unreachable/,
  /temporary failure in name resolution|could(?: not|n't) resolve host/,
  /\blookup \S+ on \S+:53: .{0,120}(connection refused|operation not permitted)/,
  /blocked-by-allowlist|"source":"baseline_policy"|\btunnel\b.{0,30}\b403\b/,
);

const SOCKET = anyOf(
  /\b(listen|connect|bind|socket|spawnSync \S+) EPERM\b/,
  /\b(socket|listen|dial|connect|bind)\b.{0,120}operation not permitted/,
  /\[Errno 1\] Operation not permitted(?:(?<=\bsocket\.py\b[\s\S]{0,600})|(?=[\s\S]{0,200}\bsocket\.py\b))/,
  /code: 1, kind: PermissionDenied/,
);

const OPEN = `allow checks the network, with \`network = true\` in ${LAYOUT.settings}`;

const REFUSALS = [
  {
    sign: UNIX_SOCKET,
    rule: 'forbids Unix sockets',
    mend: `Use a TCP port on 127.0.0.1 in its place, or the user can ${OPEN}.`,
    needsLoopback: true,
  },
  {
    sign: OUTSIDE,
    rule: 'lets checks reach no other host',
    mend: `Fetch what the check needs beforehand, or the user can ${OPEN}.`,
  },
  {
    sign: SOCKET,
    rule: "refused a socket. It forbids Unix sockets, and all others too where Codex's settings rule out a private loopback",
    mend: `Only the user can ${OPEN}.`,
    needsLoopback: true,
  },
];

const NO_LOOPBACK = {
  rule: 'forbids sockets on this system, loopback included: only on Linux can it give checks a private one',
  mend: `Only the user can ${OPEN}.`,
};

/** The cause and the mend, each in whole sentences, if `output` shows a refusal by the sandbox. */
export function sandboxDenial(output: string): { cause: string; mend: string } | undefined {
  for (const refusal of REFUSALS) {
    const said = refusal.sign.exec(output)?.[0];
    if (!said) continue;
    const { rule, mend } = refusal.needsLoopback && !HAS_PRIVATE_LOOPBACK ? NO_LOOPBACK : refusal;
    return { cause: `Codex's sandbox ${rule}. The output says "${clip(oneLine(said), 80)}".`, mend };
  }
  return undefined;
}
