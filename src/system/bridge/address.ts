// What a confined command may connect to. A rule is `name`, `*.name` or `name:port`; with no port, it means the web's.

export interface Address {
  name: string;
  /** Absent in a rule that has none. */
  port?: number;
}

const WEB_PORTS = [80, 443];
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const ANY_HOST = '*';

/** Undefined for what is no rule. The loopback has one name. */
export function parseAddress(text: string): Address | undefined {
  const [, name, port] = /^((?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\d{1,5}))?$/.exec(text.toLowerCase()) ?? [];
  if (!name || Number(port) > 65_535) return undefined;
  return { name: LOOPBACK.includes(name) ? 'localhost' : name, port: port ? Number(port) : undefined };
}

/** The rule for the host of each URL in a text. */
export function hostsOfUrls(text: string): string[] {
  const urls = text.match(/https?:\/\/[^\s"',|]+/g) ?? [];
  return urls.flatMap((url) => (URL.canParse(url) ? new URL(url).host : [])).filter(parseAddress);
}

export const onLoopback = (port: number): string => `localhost:${port}`;

export const loopbackPorts = (rules: string[]): number[] =>
  rules.map(parseAddress).flatMap((rule) => (rule?.name === 'localhost' && rule.port) || []);

export const otherHosts = (rules: string[]): string[] =>
  rules.filter((rule) => parseAddress(rule)?.name !== 'localhost');

export function isAllowed(rules: string[], { name, port = 0 }: Address): boolean {
  return rules.map(parseAddress).some((rule) => {
    const isNamed = rule?.name.startsWith('*.') ? name.endsWith(rule.name.slice(1)) : rule?.name === name;
    return isNamed && (rule?.port ? rule.port === port : WEB_PORTS.includes(port));
  });
}

/** The bridge says this on standard error, once for each address. */
export const refusalOf = (address: string): string => `[lh] The sandbox refused ${address}`;

export const refusalsIn = (stderr: string): string[] => [
  ...new Set(
    [...stderr.matchAll(/^\[lh\] The sandbox refused ([\w.:[\]-]{1,260})$/gm)].map(([, address = '']) => address),
  ),
];
