import { afterOptions } from '../settings/arguments.ts';
import { type CheckConfig, linter } from '../settings/declarations.ts';
import type { Follower } from '../settings/trace.ts';
import type { Toolchain } from '../toolchain.ts';

const followShell: Follower = (trace, { args, dir }) => {
  const [first] = afterOptions(args.filter((arg) => arg !== 'pipefail'));
  const inline = args.slice(0, args.indexOf(first ?? '')).some((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return inline ? trace.shell(first ?? '', dir) : trace.run(first, dir);
};

const settings: CheckConfig = {
  programs: [
    { name: /^(ba|da|z|k)?sh$/, follow: followShell },
    { name: /^(source|\.)$/, follow: (trace, { args, dir }) => trace.run(args[0], dir, trace.isCheck) },
    { name: /^eval$/, follow: (trace, { args, dir }) => trace.shell(args.join(' '), dir) },
    {
      name: /^(ruby|perl|php|pwsh|powershell|bats)$/,
      follow: (trace, { args, dir }) => trace.run(afterOptions(args)[0], dir),
    },
    {
      name: /^(env|exec|command|nice|nohup|time|timeout|xvfb-run|xargs|dotenv)$/,
      launches: { valued: ['-u', '-n', '-k', '-s', '-e'] },
    },
    linter(/^shellcheck$/, /\.(ba|z)?sh$|(^|\/)[^./]+$/, { name: /^\.?shellcheckrc$/ }),
  ],
};

export const shell: Toolchain = { name: 'shell', settings };
