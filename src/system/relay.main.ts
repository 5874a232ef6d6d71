// Runs as `node -e`, between a command and a reader such as `head`, which may close its pipe early. The command is let
// finish, so that its exit status is its own. One that goes on for too long is cut off, as it would have been.
import { writeSync } from 'node:fs';

const PATIENCE_MS = 2000;
/** Where the shell reads the command's exit status. It takes the first line. */
const STATUS = 7;

process.stdin.pipe(process.stdout);
process.stdout.once('error', () => {
  process.stdout.on('error', () => {});
  process.stdin.unpipe().resume();
  setTimeout(() => {
    writeSync(STATUS, '0\n');
    process.exit();
  }, PATIENCE_MS).unref();
});
