// What a command reaches through the bridge, in each real sandbox.
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { claudeSandbox } from '../../src/hosts/claude/sandbox.ts';
import { workspaceSandbox } from '../../src/hosts/codex/sandbox.ts';
import { runWatchingPorts } from '../../src/workspace/run/ports.ts';
import { Bench } from '../support/bench.ts';
import { onLoopback } from '../support/model.ts';
import { freePort, hasServices, psql, type Services, startServices } from '../support/services.ts';
import { startWebProxy } from '../support/web-proxy.ts';

const SANDBOXES = {
  "Codex's sandbox": ({ repo }, hosts) => workspaceSandbox(repo, { network: false, hosts }),
  bubblewrap: ({ repo }, hosts) => claudeSandbox(repo, repo, { network: false, hosts }),
};

async function webServer() {
  const { url, close } = await onLoopback(createServer((request, response) => request.pipe(response)));
  onTestFinished(close);
  return Number(new URL(url).port);
}

const serves = (port) =>
  `node -e "require('http').createServer((_, r) => r.end()).listen(${port}, '127.0.0.1', () => fetch('http://127.0.0.1:${port}').then(() => process.exit()))"`;

describe.skipIf(process.platform !== 'linux' || !hasServices)('the bridge', () => {
  let services: Services;
  beforeAll(async () => {
    services = await startServices();
  });
  afterAll(() => services.stop());

  describe.each(Object.entries(SANDBOXES))('in %s', (_, sandboxOf) => {
    async function reaching(...hosts) {
      const bench = await Bench.of({});
      bench.auditor.sandbox = sandboxOf(bench, hosts);
      return bench;
    }

    test('opens the ports that are named, by any name of the loopback, and no other', async () => {
      const { postgres, redis } = services;
      const other = await webServer();
      const bench = await reaching(`localhost:${postgres}`, `localhost:${redis}`);
      const tries = [
        `${psql(postgres)} -c "select repeat('x', 5000000)" | wc -c`,
        `redis-cli -h localhost -p ${redis} echo named`,
        `redis-benchmark -p ${redis} -c 50 -n 1500 -k 0 -t ping_mbulk --csv 2>&1 | grep -c PING`,
        `curl -s http://127.0.0.1:${other}; echo "curl $?"`,
      ];
      expect((await bench.run(`{ ${tries.join('; ')}; } > said`)).outcome).toBe('pass');
      expect(bench.read('said')).toBe('5000001\nnamed\n1\ncurl 7\n');
    });

    test("passes an exit code on, and leaves a port that is closed on the host to the test's own server", async () => {
      const port = await freePort();
      const bench = await reaching(`localhost:${port}`);
      expect(await bench.run(`${serves(port)} && exit 9`)).toMatchObject({ exitCode: 9 });
    });

    test("reaches a named host through the user's own proxy, and tells of one that it refuses", async () => {
      const [port, proxy] = [await webServer(), await startWebProxy()];
      const bench = await reaching(`*.shop.test:${port}`);
      Object.assign(process.env, proxy.env);
      const post = (host, how = '') => `curl -sf ${how} -d "$((++n)) " http://${host}`;
      const [allowed, refused] = [`api.shop.test:${port}`, [`evilshop.test:${port}`, 'api.shop.test:80']];
      const tries = [post(allowed), post(allowed, '--proxytunnel'), ...refused.map((host) => post(host))];
      expect(await bench.run(`n=0; { ${tries.join('; ')}; } > said`)).toMatchObject({ refused });
      expect([bench.read('said'), proxy.asked]).toEqual(['1 2 ', [allowed, allowed]]);
    });
  });

  describe('a rehearsal', () => {
    async function watch(run, allowed = []) {
      const bench = await Bench.of({ '.codex/lh.toml': `ports = [${allowed}]\n` });
      const sandbox = SANDBOXES["Codex's sandbox"](
        bench,
        allowed.map((port) => `localhost:${port}`),
      );
      const command = { kind: 'check', name: 'test', run: `echo >> runs; ${run}`, dir: '', timeout: 60 };
      const { outcome, closedPorts } = await runWatchingPorts({ ...bench.auditor, sandbox }, command);
      return { outcome, tried: closedPorts?.tried, runs: bench.read('runs').length };
    }

    test('names the port that a command tried without a word', async () => {
      const { postgres, redis } = services;
      const run = `redis-cli -p ${redis} ping; ${psql(postgres)} -c 'select 1' >/dev/null 2>&1; true`;
      expect(await watch(run, [redis])).toEqual({ outcome: 'pass', tried: [postgres], runs: 2 });
    });

    test('names an allowed port on which nothing listens', async () => {
      const port = await freePort();
      expect(await watch(`redis-cli -p ${port} ping`, [port])).toMatchObject({ outcome: 'fail', tried: [port] });
    });

    test("does not take a test's own server for the host's, on the same port", async () => {
      expect(await watch(serves(await webServer()))).toMatchObject({ outcome: 'pass', tried: undefined });
    });

    test('runs a command that tries no port once', async () => {
      expect(await watch('exit 1')).toEqual({ outcome: 'fail', tried: undefined, runs: 1 });
    });
  });
});
