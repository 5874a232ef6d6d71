// X talks over a Unix socket, which the sandbox forbids. These arguments have `xvfb-run` use the loopback in its place.

/** What Debian's `xvfb-run` gives the server, unless it is told otherwise. */
const SCREEN = '-screen 0 1280x1024x24';
const OVER_TCP = '-listen tcp -nolisten unix -nolisten local';
/** A client takes a display with no host for a Unix socket. */
const WITH_HOST = ['sh', '-c', 'DISPLAY=127.0.0.1$DISPLAY exec "$@"', 'sh'];

/** An option that takes a value, and the value if it is in the same word. */
const WITH_VALUE =
  /^(-[adhl]*[efnpsw]|--(?:error-file|auth-file|server-num|xauth-protocol|server-args|wait)\b)=?(.*)$/s;

export function overTcp(given: string[]): string[] {
  const command = [...given];
  const options: string[] = [];
  let server = SCREEN;
  while (command[0]?.startsWith('-')) {
    const word = command.shift() as string;
    if (word === '--') break;
    const [, option, joined] = WITH_VALUE.exec(word) ?? [];
    const value = option && (joined || command.shift() || '');
    options.push(...(option ? [option, value as string] : [word]));
    if (/^(-\w*s|--server-args)$/.test(option ?? '')) server = value as string;
  }
  if (command.length === 0) return given;
  return [...options, '--listen-tcp', '--server-args', `${server} ${OVER_TCP}`, ...WITH_HOST, ...command];
}
