import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { trustHooks } from '../codex/trust.ts';
import { requireCodex } from '../codex/version.ts';
import { findProject } from '../run/project.ts';
import { detectChecks } from '../setup/detect.ts';
import { install } from '../setup/install.ts';
import { print } from './terminal.ts';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('install the kit in this repository')
    .option('--yes', 'answer every question except those about trust and the sandbox')
    .option('--trust', "trust the kit's own hooks in Codex")
    .option('--check <command...>', 'a check to run after every round')
    .action(async (options: { trust?: boolean; check?: string[] }) => {
      const { root, repo } = await findProject(process.cwd());
      await requireCodex();
      const checks =
        options.check?.map((run) => ({ run })) ?? detectChecks(root, repo.root).map(({ name, run }) => ({ name, run }));
      install(root, fileURLToPath(new URL('hooks', import.meta.url)), checks);
      print(`Checks: ${checks.map(({ run }) => run).join(', ') || 'none found'}`);
      print(
        options.trust ? `Trusted ${await trustHooks(root)} hooks.` : 'Nothing will run until the hooks are trusted.',
      );
    });
}
