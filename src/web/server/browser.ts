import { spawn } from 'node:child_process';
import { opener } from '../../system/platform.ts';

/** Asks the desktop to open an address. Where there is no desktop, the printed address is the way in. */
export function openBrowser(address: string): void {
  spawn(opener(process.platform), [address], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
