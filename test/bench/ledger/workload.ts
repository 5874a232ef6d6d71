// A scripted long task: search, read, patch, read back, format and test, file after file.
import { seeded } from '../../support/ledger-oracle.ts';

const LINES = 400;
const nameOf = (file: number) => `src/part${file % 15}/file${file}.js`;
export const lineOf = (file: number, line: number) => `export const value${file}_${line} = compute(${line}, 'item');`;

export function sourceFiles(count: number): Record<string, string> {
  const text = (file: number) => Array.from({ length: LINES }, (_, at) => `${lineOf(file, at + 1)}\n`).join('');
  const files = Array.from({ length: count }, (_, file) => [nameOf(file), text(file)]);
  return { ...Object.fromEntries(files), Makefile: 'test:\n\t@echo 12 passed\n' };
}

export type Step = { command: string } | { path: string; old: string; text: string };

/** `rereads` is the chance, for each file worked on, that the agent asks again for lines it read a while ago. */
export function* task(files: number, rereads: number): Generator<Step, never> {
  const { below } = seeded(7);
  const recent: string[] = [];
  for (let round = 0; ; round++) {
    const file = round % files;
    const path = nameOf(file);
    const line = 100 + Math.floor(round / files);
    const scope = [path, `src/part${file % 15}`, '.'][round % 3];
    yield { command: `grep -rn value${file}_${line} ${scope}` };
    yield { command: `sed -n '1,220p' ${path}` };
    const neighbour = `nl -ba ${nameOf((file + 7) % files)} | sed -n '230,${330 + Math.floor(round / files)}p'`;
    yield { command: neighbour };
    if (recent.length > 0 && below(100) < rereads * 100) yield { command: recent[below(recent.length)] as string };
    recent.splice(0, recent.push(neighbour) - 5);
    yield { path, old: lineOf(file, line), text: `${lineOf(file, line)}  // checked` };
    yield { command: `sed -n '${line - 10},${line + 10}p' ${path}` };
    if (round % 4 === 0) yield { command: `sed -i 's|;  //|; //|' ${path}` };
    yield { command: round % 2 === 0 ? 'make test' : 'git log --oneline -1' };
  }
}
