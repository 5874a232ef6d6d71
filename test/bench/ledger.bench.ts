// npm run bench -- ledger [--only PART,PART] [--commands FILE] [--scripts FILE] [--steps N] [--seed N] [--calls N]
import { parseArgs } from 'node:util';
import { commandShares, scriptShares } from './ledger/classified.ts';
import { oracle } from './ledger/oracle.ts';
import { longTask, ownWork, startUp } from './ledger/own-work.ts';
import { throughCodex } from './ledger/through-codex.ts';

export default async function ledger(args: string[]): Promise<void> {
  const text = { type: 'string' } as const;
  const options = { only: text, commands: text, scripts: text, steps: text, seed: text, calls: text };
  const values = parseArgs({ args, options, strict: false }).values as Record<string, string | undefined>;
  const parts: Record<string, () => unknown> = {
    commands: () => {
      commandShares(values.commands ?? new URL('ledger/commands.jsonl', import.meta.url));
      if (values.scripts) scriptShares(values.scripts);
    },
    codex: () => throughCodex(Number(values.calls ?? 200)),
    server: ownWork,
    start: startUp,
    task: longTask,
    oracle: () => oracle(Number(values.seed ?? 3), Number(values.steps ?? 100_000)),
  };
  for (const name of values.only?.split(',') ?? Object.keys(parts)) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part "${name}". Choose from: ${Object.keys(parts).join(', ')}.`);
    await part();
    console.log();
  }
}
