import { join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { findProject } from '../project/project.ts';
import { activeRunner } from '../runner/control.ts';
import { advice, CLI, DIST } from '../system/self.ts';
import { openBrowser } from '../web/server/browser.ts';
import { startWorkbench } from '../web/server/server.ts';
import { paint, print } from './terminal.ts';

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

export function addWeb(program: Command): void {
  program
    .command('web')
    .description('watch and steer runs in a browser')
    .option('--port <number>', 'the port to listen on, on 127.0.0.1 (default: a free one)', portNumber)
    .option('--no-open', 'only print the address')
    .action(async (options: { port?: number; open: boolean }) => {
      const project = await findProject(process.cwd());
      const workbench = await startWorkbench(project, {
        port: options.port ?? 0,
        page: join(DIST, 'page.bundle'),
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
