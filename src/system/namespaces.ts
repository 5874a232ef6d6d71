// Why no sandbox starts on a Linux machine. Each of them needs an unprivileged user namespace.
import { readFileSync } from 'node:fs';
import { attempt } from './errors.ts';

const CAUSES = [
  {
    holds: { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' },
    text: 'AppArmor forbids user namespaces here, as on Ubuntu 24.04. Install the `bubblewrap` and `apparmor-profiles` packages and load the profile `bwrap-userns-restrict`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  },
  {
    holds: { '/proc/sys/user/max_user_namespaces': '0', '/proc/sys/kernel/unprivileged_userns_clone': '0' },
    text: 'User namespaces are turned off here. Raise `user.max_user_namespaces`, and on Debian set `kernel.unprivileged_userns_clone=1`, with `sysctl`.',
  },
  {
    holds: { '/.dockerenv': '', '/run/.containerenv': '' },
    text: 'This is a container, which by default allows no user namespaces. Start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`.',
  },
];

const onDisk = (path: string): string | undefined => attempt(() => readFileSync(path, 'utf8'));

/** The likeliest cause and its fix. `read` gives a file's text. */
export function whyNoNamespaces(platform = process.platform, read = onDisk): string | undefined {
  const isMet = ([path, value]: [string, string]) => (value ? read(path)?.trim() === value : read(path) !== undefined);
  return platform === 'linux' ? CAUSES.find(({ holds }) => Object.entries(holds).some(isMet))?.text : undefined;
}
