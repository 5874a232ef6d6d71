import type { Command } from 'commander';
import { findProject } from '../project/project.ts';
import { type Pruning, planPrune, prune } from '../recovery/prune.ts';
import { describeBytes } from '../recovery/space.ts';
import { advice } from '../system/self.ts';
import { count, lines, listSome } from '../system/text.ts';
import { print } from './terminal.ts';

const WHY_KEPT = {
  unfinished: 'it is unfinished.',
  latest: 'it is the latest, and can still be rolled back. --all prunes it too.',
  unreadable: `its journal cannot be read. ${advice('status')} says why.`,
} as const;

function describe({ runs, refs, paths, fileBytes, objectBytes, kept }: Pruning, dryRun: boolean): string {
  const stays = kept && `Run ${kept.id} stays: ${WHY_KEPT[kept.why]}`;
  if (runs.length + refs.length + paths.length === 0) return lines('Nothing to prune.', stays);
  return lines(
    runs.length > 0 &&
      `${dryRun ? 'Would prune' : 'Pruned'} ${count(runs.length, 'run')} (${listSome(runs)}). The journals stay.`,
    `${dryRun ? 'Would free' : 'Freed'} ${describeBytes(fileBytes)} of logs and temporary files.`,
    refs.length > 0 &&
      `${dryRun ? 'Would remove' : 'Removed'} ${count(refs.length, 'ref')}. Git keeps their objects, up to ${describeBytes(objectBytes)}, until its own clean-up; \`git gc --prune=now\` frees them at once.`,
    stays,
  );
}

export function addPrune(program: Command): void {
  program
    .command('prune')
    .description("remove earlier runs' checkpoints and logs")
    .option('--all', 'also the latest run if it is over')
    .option('--dry-run', 'show what would go, and remove nothing')
    .option('-y, --yes', 'accepted for scripts; prune asks nothing')
    .action(async ({ all = false, dryRun = false }: { all?: boolean; dryRun?: boolean }) => {
      const project = await findProject(process.cwd());
      const pruning = await planPrune(project, all);
      if (!dryRun) await prune(project, pruning);
      print(describe(pruning, dryRun));
    });
}
