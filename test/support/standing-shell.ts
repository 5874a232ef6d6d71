import { spawn } from 'node:child_process';
import { quote } from '../../src/system/shell-text/quote.ts';
import type { Runner } from './simulated-thread.ts';

/** Runs commands for real, one at a time, in one shell that stays open: starting one for each would take far longer. */
export function standingShell(env: Record<string, string>): { run: Runner; close(): void } {
  const shell = spawn('bash', [], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  shell.stdout.setEncoding('utf8');
  const run: Runner = (command, cwd) =>
    new Promise((resolve) => {
      let text = '';
      shell.stdout.on('data', (chunk) => {
        text += chunk;
        const end = /\0end (\d+)\0$/.exec(text.slice(-12));
        if (!end) return;
        shell.stdout.removeAllListeners('data');
        resolve({ output: text.slice(0, -end[0].length), exitCode: Number(end[1]) });
      });
      shell.stdin.write(`cd ${quote(cwd)}; eval ${quote(command)} 2>&1 </dev/null; printf '\\0end %d\\0' $?\n`);
    });
  return { run, close: () => void shell.stdin.end() };
}
