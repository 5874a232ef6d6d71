// What the installer's tests share.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse, stringify } from 'smol-toml';
import type { Fixture } from './fixture.ts';

/** Every file, folder and link below `dir`, with its mode and bytes. Of `.git`, only the kit's folder. */
export function contents(dir: string): Record<string, string> {
  const names = (readdirSync(dir, { recursive: true }) as string[]).filter((name) => !/^\.git\/(?!lh)/.test(name));
  const describe = (path: string) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
    return `${stats.mode.toString(8)} ${stats.isFile() ? readFileSync(path, 'latin1') : ''}`;
  };
  return Object.fromEntries(names.map((name) => [name, describe(join(dir, name))]));
}

export const userConfig = (fixture: Fixture): string => readFileSync(join(fixture.home, 'config.toml'), 'utf8');

/** Adds keys to the user's own config.toml. */
export function configureUser(fixture: Fixture, config: object): void {
  fixture.configure('http://127.0.0.1:9/v1', { config });
}

export const hookStates = (fixture: Fixture) => (parse(userConfig(fixture)).hooks as { state?: object })?.state ?? {};

/** A hook of the user's own, as TOML. */
export const theirHook = (event: string, command: string): string =>
  `${stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } }).trim()}\n`;

export interface Listed {
  key: string;
  currentHash: string;
  trustStatus: string;
  command?: string;
}

/** The hooks as the real Codex lists them, asked without any of the kit's code. */
export async function listHooks(fixture: Fixture, cwd = fixture.repo): Promise<Listed[]> {
  const server = fixture.exec(['codex', 'app-server'], { cwd, stdin: 'pipe' });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  let hooks: Listed[] = [];
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: 'hooks/list', params: { cwds: [cwd] } });
    if (id !== 2) continue;
    hooks = result.data[0].hooks;
    server.stdin.end();
  }
  await server;
  return hooks;
}

/** Trusts hooks as the user would in Codex's review. */
export function trustByHand(fixture: Fixture, hooks: Listed[]): void {
  const added = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  configureUser(fixture, { hooks: { state: { ...hookStates(fixture), ...added } } });
}

/** `doctor --json`, with the findings that are not `ok` by their id. */
export async function doctor(fixture: Fixture, args = ['--no-checks'], options = {}) {
  const { stdout, exitCode } = await fixture.kit(['doctor', '--json', ...args], options);
  const { ready, findings } = JSON.parse(stdout);
  const told = findings.filter(({ status }) => status !== 'ok');
  const problems = Object.fromEntries(told.map(({ id, status, text, mend }) => [id, `${status}: ${text} ${mend}`]));
  return { exitCode, ready, findings, problems };
}
