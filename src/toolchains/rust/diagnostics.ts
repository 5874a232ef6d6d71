import { posix } from 'node:path';
import { type Checker, type Format, matching, named, underHeadings, unformatted } from '../diagnostics/format.ts';

const RUST_SHORT = /^(?<file>\S.*?\.rs):(?<line>\d+):\d+: (?<message>error(?:\[E\d+\])?: .*)/;

/** rustc, and clippy, which speaks through it. */
const rustc: Format = (lines) => {
  const full = underHeadings(lines)
    .filter(({ heading, file }) => file.endsWith('.rs') && /^error(\[E\d+\])?: (?!internal compiler)/.test(heading))
    .map(({ heading, file, line }) => ({ tool: 'rustc', file, line, message: heading }));
  const found = [...full, ...matching(lines, 'rustc', RUST_SHORT)];
  // Any error leaves the crate's later passes, and the crates that depend on it, unchecked.
  return { found: found.map((one) => ({ ...one, message: one.message.replace(/^error: /, '') })), stopped: !!found[0] };
};

/** Cargo prints paths from its workspace's root, even when it runs in a member's folder. */
function workspaceRoot(folder: string, file: string, top: string): string {
  for (let above = folder; above.length > top.length; ) {
    above = posix.dirname(above);
    if (file.startsWith(`${posix.relative(above, folder)}/`)) return above;
  }
  return folder;
}

const rustfmt: Format = (lines) => ({
  found: unformatted('rustfmt', named(lines, /^Diff in (.+?)(?::| at line )\d+:$/)),
});

export const checkers: Checker[] = [
  { name: 'rustc', read: rustc, crossesFiles: (message) => message.startsWith('error['), baseOf: workspaceRoot },
  { name: 'rustfmt', read: rustfmt },
];
