// Tells from a command's output that the sandbox refused it something.

import { LAYOUT } from '../../hosts/layout.ts';
import type { ClosedPorts } from '../../journal/results.ts';
import { describePorts } from '../../report/describe.ts';
import { hasPrivateLoopback } from '../../system/platform.ts';
import { anyOf, clip, oneLine } from '../../system/text.ts';
import { wordingOf } from '../../toolchains/lookup.ts';

// The words of the system, of curl and of a sandbox's proxy. A refused connection is not among them: a test whose own
// server is down says the same.
const UNIX_SOCKET = anyOf(...wordingOf('refusedUnixSocket'));

const OUTSIDE = anyOf(
  /\bEAI_AGAIN\b|network is unreachable|temporary failure in name resolution|could(?: not|n't) resolve host/,
  /blocked-by-allowlist|"source":"baseline_policy"|\btunnel\b.{0,30}\b403\b/,
  ...wordingOf('refusedHost'),
);

const SOCKET = anyOf(
  ...wordingOf('refusedSocket'),
  /\b(socket|listen|dial|connect|bind)\b.{0,120}operation not permitted/,
);

const OPEN = `allow checks the network, with \`network = true\` in ${LAYOUT.settings}`;

const REFUSALS = [
  {
    sign: /\bprocess_singleton_posix\b.{0,80}operation not permitted/i,
    rule: 'forbids Unix sockets, without which a full Chromium does not start',
    fix: `Use Chromium's headless shell, which is Playwright's default, or the user can ${OPEN}.`,
    needsLoopback: true,
  },
  {
    sign: /\bUnable to open socket for (unix|local)\b/,
    rule: 'forbids Unix sockets, which an X server uses by default',
    fix: `Start the program with \`xvfb-run\`, which the kit puts on the private loopback, or the user can ${OPEN}.`,
    needsLoopback: true,
  },
  {
    sign: UNIX_SOCKET,
    rule: 'forbids Unix sockets',
    fix: `Use a TCP port on 127.0.0.1 in its place, or the user can ${OPEN}.`,
    needsLoopback: true,
  },
  {
    sign: OUTSIDE,
    rule: 'lets checks reach no other host',
    fix: `Fetch what the check needs beforehand, or the user can ${OPEN}.`,
  },
  {
    sign: SOCKET,
    rule: "refused a socket. It forbids Unix sockets, and all others too where your agent's proxy settings rule out a private loopback",
    fix: `Only the user can ${OPEN}.`,
    needsLoopback: true,
  },
];

const NO_LOOPBACK = 'forbids sockets on this system, loopback included: only on Linux can it give checks a private one';
const SHARE_LOOPBACK = {
  fix: `The user can let checks use this machine's own, with \`loopback = true\` in ${LAYOUT.settings}. Every local service is then in their reach.`,
  allowedBy: 'loopback',
} as const;

/** Each in whole sentences. */
export interface Denial {
  cause: string;
  fix: string;
  /** The key of `lh.toml` that would do, if less than the whole network would. */
  allowedBy?: 'loopback';
}

/** What the sandbox refused, if `output` shows that it did. */
export function sandboxDenial(output: string, platform = process.platform): Denial | undefined {
  for (const refusal of REFUSALS) {
    const said = refusal.sign.exec(output)?.[0];
    if (!said) continue;
    const cause = (rule: string) => `The sandbox ${rule}. The output says "${clip(oneLine(said), 80)}".`;
    if (!refusal.needsLoopback || hasPrivateLoopback(platform)) return { cause: cause(refusal.rule), fix: refusal.fix };
    const mayShare = platform === 'darwin' && refusal.sign === SOCKET;
    return { cause: cause(NO_LOOPBACK), ...(mayShare ? SHARE_LOOPBACK : { fix: `Only the user can ${OPEN}.` }) };
  }
  return undefined;
}

export function portsDenial({ tried, allowed }: ClosedPorts): Denial {
  const unnamed = tried.filter((port) => !allowed.includes(port));
  if (unnamed.length === 0) {
    return {
      cause: `It needs ${describePorts(tried)} of this machine, where nothing listens.`,
      fix: 'Start the service.',
    };
  }
  return {
    cause: `It tried ${describePorts(unnamed)} of this machine, which the sandbox keeps from checks.`,
    fix: `To let it through, the user can put \`ports = [${[...allowed, ...unnamed].join(', ')}]\` in ${LAYOUT.settings}.`,
  };
}
