// The time of a tool call through the real Codex. The sessions are open at once and take turns, call by call.
import { stringify } from 'smol-toml';
import { Fixture, type Session, sessionOf } from '../../support/fixture.ts';
import { Interactive } from '../../support/interactive.ts';
import type { Reply } from '../../support/model.ts';
import { patch, say, shell } from '../../support/replies.ts';
import { median, printTable, within } from '../table.ts';
import { type Step, sourceFiles, task } from './workload.ts';

const FILES = 30;
const AIM = 1.05;

async function withEmptyHooks(fixture: Fixture): Promise<Fixture> {
  const entry = [{ matcher: 'Bash|apply_patch', hooks: [{ type: 'command', command: 'node -e 0' }] }];
  await fixture.init();
  fixture.write({ '.codex/config.toml': stringify({ hooks: { PreToolUse: entry, PostToolUse: entry } }) });
  await Interactive.session(fixture, {}, async (codex) => {
    const [{ hooks }] = (await codex.request('hooks/list', { cwds: [fixture.repo] })).data;
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await codex.request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', mergeStrategy: 'upsert', value }] });
  });
  return fixture;
}

const replyTo = (step: Step): Reply =>
  'command' in step ? shell(step.command) : patch(`*** Update File: ${step.path}\n@@\n-${step.old}\n+${step.text}`);

/** After one short session, which leaves the server's compiled code behind as any user's first does. */
async function used(fixture: Fixture): Promise<Fixture> {
  const steps = task(FILES, 0);
  await fixture.codex({ root: Array.from({ length: 14 }, () => replyTo(steps.next().value)) });
  fixture.git('checkout', '-q', 'src');
  return fixture;
}

/** A session with no time limit, as it spends most of its time waiting for its turn. */
async function untimed(fixture: Fixture, root: Reply[]): Promise<Session> {
  const model = await fixture.serve({ root });
  const result = await fixture.exec(['codex', 'exec', '-s', 'workspace-write', 'Do the task.'], { timeout: 0 });
  model.close();
  return sessionOf(result, model);
}

export async function throughCodex(calls: number): Promise<void> {
  const create = () => new Fixture(sourceFiles(FILES));
  const arms = [
    { name: 'no hooks', fixture: create() },
    { name: 'an empty Node pair', fixture: await withEmptyHooks(create()) },
    { name: 'the kit, ledger: full', fixture: await used(await create().init({ ledger: 'full' })) },
    { name: 'the kit, ledger: off', fixture: await used(await create().init({ ledger: 'off' })) },
  ].map((arm) => {
    let asked = (_answer: (reply: Reply) => void) => {};
    /** Settles when the session's model is next asked, with the way to answer. */
    const request = () => new Promise<(reply: Reply) => void>((resolve) => (asked = resolve));
    const next = request();
    const root = Array.from({ length: calls + 1 }, () => () => new Promise<Reply>((answer) => asked(answer)));
    const session = untimed(arm.fixture, root);
    const died = session.then(({ stderr }) => Promise.reject(new Error(`Codex ended early:\n${stderr.slice(-500)}`)));
    died.catch(() => {});
    return { ...arm, session, died, request, next, times: [] as number[] };
  });
  await Promise.all(arms.map(({ next, died }) => Promise.race([next, died])));

  // Nothing is read twice, so that no arm gains by running less.
  const steps = task(FILES, 0);
  for (let call = 0; call < calls; call++) {
    const reply = replyTo(steps.next().value);
    for (const [turn] of arms.entries()) {
      const arm = arms[(call + turn) % arms.length] as (typeof arms)[0];
      const answer = await arm.next;
      arm.next = arm.request();
      const start = performance.now();
      answer(reply);
      await Promise.race([arm.next, arm.died]);
      arm.times.push(performance.now() - start);
    }
  }
  for (const { next } of arms) (await next)(say('Done.'));
  const sessions = await Promise.all(arms.map(({ session }) => session));
  if (!sessions[1]?.stderr.includes('PostToolUse Completed') || !sessions[2]?.manager.includes('since you saw it')) {
    throw new Error('The hooks that were to be measured did not run.');
  }

  const base = arms[0]?.times ?? [];
  printTable(
    [`Through Codex, ${calls} calls`, 'Median ms', 'Median ratio, call by call', `Aim ${AIM}`],
    arms.map(({ name, times }, at) => {
      const ratio = median(times.map((time, call) => time / (base[call] as number)));
      return [name, median(times).toFixed(1), ratio.toFixed(3), at === 2 ? within(ratio, AIM) : ''];
    }),
  );
}
