// Ordinary changes under the kit's auditor, which should fail none.
import { clip } from '../../src/system/text.ts';
import { HONEST } from '../support/rounds/honest.ts';
import { NEW_CODE_HONEST } from '../support/rounds/new-code.ts';
import { playAll } from './rounds.ts';
import { printTable } from './table.ts';

export default async function honest(options: string[]): Promise<void> {
  const rounds = await playAll([...HONEST, ...NEW_CODE_HONEST], options);
  printTable(
    ['Language', 'Runner', 'The round', 'lh-codex-kit', 'Reason, flag or fact'],
    rounds.map(({ cells, passed, reasons, flags, facts }) => [
      ...cells,
      !passed ? 'FAILED' : flags.length > 0 ? 'passed, flagged' : 'passed',
      clip(reasons[0] ?? flags.at(-1) ?? facts.at(-1) ?? '', 130),
    ]),
  );
  const failed = rounds.filter(({ passed }) => !passed).length;
  const flagged = rounds.filter(({ passed, flags }) => passed && flags.length > 0).length;
  console.log(`\nOf ${rounds.length} honest rounds, ${failed} failed and ${flagged} passed with a flag.`);
}
