// The command line.
import { main } from './src/cli/program.ts';
import { codeOf } from './src/system/errors.ts';

// Otherwise Windows looks for `git` and `codex` in the working folder first, where an agent can write.
process.env.NoDefaultCurrentDirectoryInExePath = '1';

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

void main(process.argv);
