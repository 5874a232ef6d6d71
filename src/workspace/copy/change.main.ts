// Changes a scratch copy from inside the sandbox, as `fill.main.ts` fills it. Its argument is the file that holds the plan.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export interface Changing {
  moves: [from: string, to: string][];
  writes: [path: string, text: string][];
}

const { moves, writes }: Changing = JSON.parse(readFileSync(process.argv[2] as string, 'utf8'));

// A runner may list a test file that a build has yet to make.
for (const [from, to] of moves.filter(([from]) => existsSync(from))) {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
for (const [path, text] of writes) writeFileSync(path, text);
