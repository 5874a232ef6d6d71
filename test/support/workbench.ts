// The workbench's server, and a browser to look at it with.
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { findProject } from '../../src/project/project.ts';
import { readPage } from '../../src/web/server/page.ts';
import { startWorkbench } from '../../src/web/server/server.ts';
import { enterEnvironment } from './environment.ts';
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export async function launchBrowser(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  const offline = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  return chromium.launch({
    executablePath: CHROMIUM,
    args: ['--disable-gpu', '--disable-lcd-text', '--no-first-run', ...offline],
  });
}

/** Opens an address. `faults` gathers uncaught errors, breaches of the security policy and requests to elsewhere. */
export async function visit(browser: Browser, address: string, options: BrowserContextOptions = {}) {
  const page: Page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const faults: string[] = [];
  page.setDefaultTimeout(45_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (made) => new URL(made.url()).origin !== new URL(address).origin && faults.push(made.url()));
  await page.goto(address);
  return { page, faults };
}

export interface Call {
  /** Makes it a POST. An object is sent as JSON. */
  body?: object | string;
  /** Null leaves a header out. */
  headers?: Record<string, string | null>;
}

function clientOf(address: string) {
  const { origin, port, hash } = new URL(address);
  const token = hash.replace('#token=', '');

  /** Not `fetch`, which would tidy the path and refuse to set Host. */
  function call(path: string, { body, headers }: Call = {}) {
    const all = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value !== null);
    const options = { host: '127.0.0.1', port, path, headers: Object.fromEntries(all), agent: false };
    return new Promise((resolve, reject) => {
      request({ ...options, method: body === undefined ? 'GET' : 'POST' }, async (response) => {
        const said = await text(response);
        const json = response.headers['content-type'] === 'application/json' ? JSON.parse(said) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text: said, json });
      })
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  }
  const get = async (path: string) => (await call(`/api/${path}`)).json;
  return { address, origin, port, token, call, get };
}

/** The server in this process, which has the fixture's environment until `close`. */
export async function startWeb(fixture: Fixture) {
  const leave = enterEnvironment(fixture.env);
  const page = readPage(join(PACKAGE_ROOT, 'dist'));
  const workbench = await startWorkbench(await findProject(fixture.repo), 0, { page, cli: fixture.cli });
  let isOpen = true;
  const close = () => {
    if (!isOpen) return;
    isOpen = false;
    workbench.close();
    leave();
  };
  return { ...clientOf(workbench.address), close };
}

/** The built `web` command, for what takes a process of its own. */
export async function spawnWeb(fixture: Fixture, args = ['--no-open'], env = {}) {
  const child = fixture.kit(['web', ...args], { env, timeout: 0 });
  const { value: line = '' } = await createInterface(child.stdout as NodeJS.ReadableStream)
    [Symbol.asyncIterator]()
    .next();
  const address = /http:\S+/.exec(line)?.[0];
  if (!address) throw new Error(`web printed no address: ${(await child).stderr}`);
  const close = () => {
    child.kill('SIGINT');
    return child;
  };
  return { ...clientOf(address), pid: child.pid, close };
}

export type Web = Awaited<ReturnType<typeof startWeb>>;
