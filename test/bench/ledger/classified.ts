// The share of a file of commands that the ledger understands, and of a file of scripts that only print.
import { readFileSync } from 'node:fs';
import { printerOfScript } from '../../../src/hosts/codex/script.ts';
import { classify } from '../../../src/ledger/command.ts';
import { printTable } from '../table.ts';

const share = (part: number, whole: number) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

/** Each line is a JSON object with this key, a JSON string, or the text itself. */
function itemsOf(file: string | URL, key: string): string[] {
  const rows = new TextDecoder().decode(readFileSync(file)).split(/\r?\n/);
  return rows
    .filter((row) => row.trim())
    .map((row) => {
      try {
        const value = JSON.parse(row);
        return typeof value === 'string' ? value : String(value[key] ?? row);
      } catch {
        return row;
      }
    });
}

/**
 * Counts plain file reads with no help from the ledger's parser. The text is cut at `&&`, `||`, line ends and `; `,
 * and a piece counts if it starts with cat, nl, head, tail or `sed -n`, and has no here-document or output file. That
 * takes in reads that the ledger cannot follow, such as those of a variable or a glob.
 */
export function plainReads(command: string): number {
  const pieces = command.replaceAll(/2>\s*\S+/g, '').split(/&&|\|\||\n|;\s/);
  return pieces.filter((piece) => /^\s*(cat|nl|head|tail|sed -n) /.test(piece) && !/<<|>/.test(piece)).length;
}

export function commandShares(file: string | URL): void {
  const commands = itemsOf(file, 'command').map((text) => ({ plain: plainReads(text), ...classify(text, '/repo') }));
  const kinds = [...new Set(commands.map(({ kind }) => kind))].sort();
  printTable(
    ['Kind', 'Commands', 'Share'],
    kinds.map((kind) => {
      const { length } = commands.filter((command) => command.kind === kind);
      return [kind, length, share(length, commands.length)];
    }),
  );
  const plain = commands.reduce((sum, command) => sum + command.plain, 0);
  const found = commands.reduce((sum, command) => sum + Math.min(command.plain, command.reads.length), 0);
  console.log(
    `\nPlain file reads resolved to a file and lines: ${found} of ${plain} (${share(found, plain)}; aim 95%).`,
  );
}

export function scriptShares(file: string): void {
  const scripts = itemsOf(file, 'script');
  const { length } = scripts.filter(printerOfScript);
  console.log(
    `Scripts that only print their results: ${length} of ${scripts.length} (${share(length, scripts.length)}).`,
  );
}
