// Takes apart the output of workspace runners and make, whose tools print paths from folders of their own.

export const CUT = '[… output cut here …]';

export interface Section {
  /** Where the tool ran, absolute or from the command's folder, if the output says. */
  folder?: string;
  lines: string[];
}

/** No diagnostic needs more to be told from another, and it bounds the work of every pattern. */
const LINE_LIMIT = 1000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: `tsc --pretty`, `biome ci` and rustfmt ignore NO_COLOR.
const ESCAPES = /\x1b(?:\[[\d;]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)/g;

export function linesOf(output: string): string[] {
  const lines = output.replace(ESCAPES, '').split(/\r\n?|[\n\u2028\u2029]/);
  // The cut falls in the middle of a line on either side.
  return lines.map((line, at) =>
    lines[at - 1] === CUT || lines[at + 1] === CUT ? '' : line.slice(0, LINE_LIMIT).trimEnd(),
  );
}

/** Turborepo and pnpm interleave their tasks' lines, each behind a prefix that an earlier line has announced. */
function byTask(lines: string[]): Section[] {
  const main: Section = { lines: [] };
  const tasks = new Map<string, Section>();
  for (const line of lines) {
    const [, turbo] = /^(\S+): cache (?:miss|bypass|hit)/.exec(line) ?? [];
    const [, folder, script, command] = /^(\S+) (\S+)(\$ .*)/.exec(line) ?? [];
    const [, name, task, place] = /^(?: ERROR +)?([^\s#]+)#(\S+): .*?command \((.+?)\) /.exec(line) ?? [];
    const failed = tasks.get(`${name}:${task}`);
    if (failed) failed.folder = place;
    else if (turbo) tasks.set(turbo, tasks.get(turbo) ?? { lines: [] });
    else if (command && !tasks.has(`${folder} ${script}`))
      tasks.set(`${folder} ${script}`, { folder, lines: [command] });
    else {
      const end = line.search(/:( |$)/);
      const owner = end > 0 ? tasks.get(line.slice(0, end)) : undefined;
      if (owner) owner.lines.push(line.slice(end + 2));
      else main.lines.push(line);
    }
  }
  return [main, ...tasks.values()];
}

const MAKE = /^g?make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.+)'$/;
const SCRIPT_START = /^> \S+@\S* \S+(?: ((?:\/|[A-Za-z]:\\).*))?$/;
const SCRIPT_END = /^npm (?:error|ERR!) path (.+)|^ {2}× "pnpm recursive run" failed in (\/.+)/;

/** make and pnpm name the folder before a tool's output, and npm after it. */
function byFolder({ folder, lines }: Section): Section[] {
  const entered: (string | undefined)[] = [folder];
  let current: Section = { folder, lines: [] };
  const sections = [current];
  const begin = (place = entered.at(-1)) => {
    current = { folder: place, lines: [] };
    sections.push(current);
  };
  for (const line of lines) {
    const [, move, directory] = MAKE.exec(line) ?? [];
    const start = SCRIPT_START.exec(line);
    const end = SCRIPT_END.exec(line);
    if (move === 'Entering') entered.push(directory);
    if (move === 'Leaving' && entered.length > 1) entered.pop();
    if (end) current.folder ??= end[1] ?? end[2];
    if (move || start || end) begin(start?.[1]);
    else current.lines.push(line);
  }
  return sections;
}

export const sectionsOf = (lines: string[]): Section[] => byTask(lines).flatMap(byFolder);
