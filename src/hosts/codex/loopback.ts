import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import { managedConfigs, projectConfigs, REQUIREMENTS, readConfig, userConfigs } from './config-files.ts';

/** Every switch of the proxy that could open something, in its closed position. */
const CLOSED = {
  enabled: true,
  allow_local_binding: false,
  allow_upstream_proxy: false,
  dangerously_allow_all_unix_sockets: false,
  dangerously_allow_non_loopback_proxy: false,
  enable_socks5: false,
  enable_socks5_udp: false,
};
const LISTS = ['domains', 'unix_sockets'];
/** These open nothing once the lists allow nothing. */
const HARMLESS = ['mode', 'proxy_url', 'socks_url'];

const proxyIn = (file: string): Table => tableOf(tableOf(readConfig(file).features).network_proxy);

/**
 * The `[features.network_proxy]` tables that Codex may merge into ours, trusted or not. Undefined if an administrator
 * has rules for the proxy, since those win over any flag.
 */
function proxyTables(cwd: string): Table[] | undefined {
  const imposed = [...managedConfigs().map(proxyIn), tableOf(readConfig(REQUIREMENTS).experimental_network)];
  if (imposed.some((table) => Object.keys(table).length > 0)) return undefined;
  return [...userConfigs(), ...projectConfigs(cwd)].map(proxyIn);
}

/**
 * The proxy's settings as a TOML value, with all that the config allows denied again: a flag adds to a list, and cannot
 * empty it. Undefined where that cannot be done. Codex refuses a denial of `*`, and an unknown key may open anything.
 * `domains` and `loopback` are let through, for a system on which the kit has no bridge.
 */
export function closedProxy(cwd: string, domains: string[] = [], loopback = false): string | undefined {
  let tables: Table[] | undefined;
  try {
    tables = proxyTables(cwd);
  } catch {
    return undefined;
  }
  const known = [...Object.keys(CLOSED), ...LISTS, ...HARMLESS];
  if (!tables?.flatMap(Object.keys).every((key) => known.includes(key))) return undefined;
  const named = (list: string) => [...new Set(tables.flatMap((table) => Object.keys(tableOf(table[list]))))];
  if (named('domains').some((pattern) => /^[\s*.]*$/.test(pattern))) return undefined;
  const rules = (list: string) => {
    const allowed = list === 'domains' ? domains : [];
    const keys = [...new Set([...named(list), ...allowed])];
    return `${list}={${keys.map((key) => `${JSON.stringify(key)}="${allowed.includes(key) ? 'allow' : 'deny'}"`)}}`;
  };
  const switches = Object.entries({ ...CLOSED, allow_local_binding: loopback });
  return `{${[...switches.map(([key, value]) => `${key}=${value}`), ...LISTS.map(rules)]}}`;
}

/** What Codex sets to send a command's requests to the proxy, which would refuse even those for its own server. */
export const PROXY_VARIABLES: string[] = [
  'HTTP_PROXY HTTPS_PROXY ALL_PROXY FTP_PROXY WS_PROXY WSS_PROXY NO_PROXY',
  'NPM_CONFIG_PROXY NPM_CONFIG_HTTP_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY',
]
  .flatMap((names) => `${names} ${names.toLowerCase()}`.split(' '))
  .concat(
    ['YARN', 'BUNDLE', 'DOCKER'].flatMap((tool) => [`${tool}_HTTP_PROXY`, `${tool}_HTTPS_PROXY`]),
    ['BUNDLE_NO_PROXY', 'PIP_PROXY', 'NODE_USE_ENV_PROXY', 'ELECTRON_GET_USE_PROXY'],
  );
