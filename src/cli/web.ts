import { spawn } from 'node:child_process';
import { type Command, InvalidArgumentError } from 'commander';
import { findProject } from '../project/project.ts';
import { activeRunner } from '../runner/control.ts';
import { opener } from '../system/platform.ts';
import { advice, CLI, DIST } from '../system/self.ts';
import { readPage } from '../web/server/page.ts';
import { startWorkbench } from '../web/server/server.ts';
import { paint, print } from './terminal.ts';

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

/** Asks the desktop to open an address. Where there is no desktop, the printed address is the way in. */
function openBrowser(address: string): void {
  spawn(opener(process.platform), [address], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

export function addWeb(program: Command): void {
  program
    .command('web')
    .description('watch and steer runs in a browser')
    .option('--port <number>', 'the port to listen on, on 127.0.0.1 (default: a free one)', portNumber)
    .option('--no-open', 'only print the address')
    .action(async (options: { port?: number; open: boolean }) => {
      const project = await findProject(process.cwd());
      const workbench = await startWorkbench(project, options.port ?? 0, {
        page: readPage(DIST),
        cli: [process.execPath, CLI],
      });
      const ended = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
      print(`The workbench is at ${workbench.address}`);
      print(paint('dim', 'Whoever has this address can start an agent here. Ctrl-C closes the workbench.'));
      if (options.open) openBrowser(workbench.invitation);
      await ended;
      workbench.close();
      if (activeRunner(project)) print(`The unattended run goes on. ${advice('stop')} ends it.`);
    });
}
