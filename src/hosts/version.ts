import { execa } from 'execa';
import { awake } from '../system/clock.ts';
import { InputError } from '../system/errors.ts';
import { clip, oneLine } from '../system/text.ts';

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

interface Requirement {
  /** The file to start, and its name as a user types it. */
  program: string;
  name: string;
  title: string;
  /** The version that the tests run on. */
  least: string;
  /** The command that installs it. */
  install: string;
  notFound: string;
  tooOld(version: string): string;
}

/** The version of a host's program, if the kit can work with it. */
export async function requireVersion(needed: Requirement): Promise<string> {
  const options = { reject: false, cancelSignal: awake.limit(30_000), stdin: 'ignore' } as const;
  const result = await execa(needed.program, ['--version'], options);
  if (result.code === 'ENOENT') throw new InputError(`${needed.notFound} Install it with ${needed.install}.`);
  const version = result.failed ? undefined : /\d+\.\d+\.\d+/.exec(result.stdout)?.[0];
  if (!version) {
    const said = clip(oneLine(result.stderr || result.stdout || result.shortMessage || 'nothing'), 300);
    throw new InputError(
      `\`${needed.name} --version\` gave no version. It said: ${said}. Install ${needed.title} with ${needed.install}.`,
    );
  }
  if (isOlder(version, needed.least)) throw new InputError(needed.tooOld(version));
  return version;
}
