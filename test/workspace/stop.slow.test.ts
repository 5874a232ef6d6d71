import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { supervise } from '../../src/system/supervised.ts';
import { Bench } from '../support/bench.ts';
import { kill, processesOf } from '../support/processes.ts';

const STOPS = 12;

test.skipIf(process.platform !== 'linux')('a command that is stopped while its sandbox is set up is gone', async () => {
  const bench = (await Bench.of({})).confine();
  const running = () => processesOf(bench).filter(({ command }) => command.includes('sleep 987'));
  onTestFinished(() => kill(running()));
  const ended = [];
  for (let stop = 0; stop < STOPS; stop++) {
    const name = `sleep 987.${stop}0`;
    const command = supervise(bench.auditor.sandbox(name.split(' ')), {
      cwd: bench.repo,
      stdout: 'ignore',
      stderr: 'ignore',
    });
    const isOurs = ({ command }) => command.includes(name) && !command.includes('graceMs');
    const hasBegun = () => running().some((each) => isOurs(each) && /^(bwrap|sleep) /.test(each.command));
    while (!hasBegun()) await sleep(1);
    command.stop();
    ended.push(command.process);
  }
  await Promise.all(ended);
  await expect.poll(running, { timeout: 10_000 }).toEqual([]);
});
