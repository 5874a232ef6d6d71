// Runs in the sandbox, in place of `xvfb-run`. The other stand-ins stay on the PATH, for the runner that it starts.
import { spawn } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { overTcp } from './arguments.ts';

/** A kernel that has a tunnel's module gives each namespace its device, which is down. */
const ALWAYS_THERE = /^(lo|(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0)$/;

/** The server listens on every interface, so it gets TCP only where the loopback is all there is. */
function hasOnlyLoopback(): boolean {
  const devices = attempt(() => readFileSync('/proc/net/dev', 'utf8').match(/[^\s:]+(?=:)/g));
  return devices?.every((device) => ALWAYS_THERE.test(device)) ?? false;
}

// Xvfb heeds no variable for this, and with no lock file it would try each display number for ever.
if (!attempt(() => accessSync('/tmp', constants.W_OK) ?? true)) {
  console.error("xvfb-run: Xvfb has to write in /tmp. Add it to the sandbox's writable folders.");
  process.exit(1);
}

const [name = '', ...given] = process.argv.slice(2);
const folders = (process.env.PATH ?? '').split(delimiter);
const after = folders.slice(folders.lastIndexOf(join(__dirname, '../bin')) + 1);
const real = after.map((folder) => join(folder, name)).find(existsSync) ?? join('/usr/bin', name);
spawn(real, hasOnlyLoopback() ? overTcp(given) : given, { stdio: 'inherit' })
  .on('error', () => process.exit(127))
  .on('close', (code) => process.exit(code ?? 1));
