// The command hook: a host starts it once for each loop event.
import { text } from 'node:stream/consumers';
import { takeHost } from '../src/hosts/events.ts';
import { loadHost } from '../src/hosts/load.ts';
import { answerHook } from '../src/loop/session/hook.ts';
import { leaveWithParent } from '../src/system/liveness.ts';

async function main(): Promise<void> {
  leaveWithParent();
  const [host, input] = await Promise.all([loadHost(takeHost()), text(process.stdin)]);
  process.stdout.write(await answerHook(host, '.', input));
}

void main();
