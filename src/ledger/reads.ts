// Recognises pipelines that print lines of a file as they are, or with their numbers.
import { type Pipeline, type PipeStage, pathIn } from '../system/shell-text/pipelines.ts';

/** Picks from the numbers of the lines that come in. */
type Pick = (lines: number[]) => number[];

export interface Read {
  path: string;
  /** Each line has its number in front, as `nl -ba` and `cat -n` print it. */
  numbered: boolean;
  /** The numbers of the lines that it prints from a file of `count` lines, in order. */
  lines(count: number): number[];
}

interface Filter {
  files: string[];
  pick?: Pick;
  numbers?: boolean;
}

const between =
  (spans: [number, number][]): Pick =>
  (lines) =>
    spans.length === 1
      ? spans.flatMap(([first, last]) => lines.slice(first - 1, last))
      : lines.flatMap((line, at) => spans.filter(([first, last]) => at + 1 >= first && at < last).map(() => line));

function sedPick(script: string): Pick | undefined {
  const spans: [number, number][] = [];
  for (const part of script.split(';').filter((text) => text.trim())) {
    const [, from, to = from] = /^\s*([1-9]\d*)(?:,(\+?\d+|\$))?\s*p\s*$/.exec(part) ?? [];
    if (!from || !to) return undefined;
    const last = to === '$' ? Infinity : Number(to) + (to.startsWith('+') ? Number(from) : 0);
    spans.push([Number(from), Math.max(Number(from), last)]);
  }
  return spans.length > 0 && spans.length <= 32 ? between(spans) : undefined;
}

function sed(args: string[]): Filter | undefined {
  const rest = args.filter((word) => word !== '-n' && word !== '--quiet').map((word) => (word === '-ne' ? '-e' : word));
  if (rest.length === args.length && !args.includes('-ne')) return undefined;
  const scripts: string[] = [];
  while (rest[0] === '-e') scripts.push(rest.splice(0, 2)[1] ?? '');
  const pick = sedPick(scripts.length > 0 ? scripts.join(';') : (rest.shift() ?? ''));
  return pick && { files: rest, pick };
}

function headOrTail(name: string, args: string[]): Filter | undefined {
  const separate = args[0] === '-n';
  const given = separate ? args[1] : /^(?:-n|--lines=|-(?=\d))(.+)$/.exec(args[0] ?? '')?.[1];
  const [, plus, digits] = /^(\+?)([1-9]\d*)$/.exec(given ?? '10') ?? [];
  if (!digits || (plus && name === 'head')) return undefined;
  const amount = Number(digits);
  const pick: Pick = (lines) => (name === 'head' ? lines.slice(0, amount) : lines.slice(plus ? amount - 1 : -amount));
  return { files: args.slice(separate ? 2 : given ? 1 : 0), pick };
}

function awk([program = '', ...files]: string[]): Filter | undefined {
  const bounds = /^NR(?:>=([1-9]\d*)&&NR<=|==([1-9]\d*),NR==)(\d+)(?:\{print(?:\$0)?\})?$/;
  const [, from, alsoFrom, to] = bounds.exec(program.replaceAll(' ', '')) ?? [];
  const span: [number, number] = [Number(from ?? alsoFrom), Number(to)];
  return span[0] <= span[1] ? { files, pick: between([span]) } : undefined;
}

function filterOf([name = '', ...args]: string[]): Filter | undefined {
  const [flag, value] = args;
  if (name === 'cat') return { files: args.slice(flag === '-n' ? 1 : 0), numbers: flag === '-n' };
  if (name === 'nl' && flag === '-ba') return { files: args.slice(1), numbers: true };
  if (name === 'nl' && flag === '-b' && value === 'a') return { files: args.slice(2), numbers: true };
  if (name === 'head' || name === 'tail') return headOrTail(name, args);
  if (name === 'awk') return awk(args);
  return name === 'sed' ? sed(args) : undefined;
}

/** A stage that passes on some of the lines that it is given, and the files that it takes them from. */
export function lineFilter({ argv, input }: PipeStage): Filter | undefined {
  const filter = filterOf(argv);
  if (!filter) return undefined;
  const files = filter.files[0] === '--' ? filter.files.slice(1) : filter.files;
  if (files.some((file) => file.startsWith('-'))) return undefined;
  return { ...filter, files: input === undefined || files.length > 0 ? files : [input] };
}

export function readsOf({ cwd, stages }: Pipeline): Read[] | undefined {
  const filters = stages.flatMap((stage) => (stage.outputs.length === 0 && lineFilter(stage)) || []);
  const [source, ...later] = filters;
  if (!source || filters.length < stages.length || later.some(({ files }) => files.length > 0)) return undefined;
  const active = filters.filter(({ pick, numbers }) => pick || numbers);
  // Numbers are the file's own only if they are put on before any line is dropped, and to one file.
  if (active.slice(1).some(({ numbers }) => numbers)) return undefined;
  const paths = source.files.flatMap((file) => pathIn(cwd, file) ?? []);
  if (paths.length === 0 || paths.length < source.files.length || paths.length > (active.length > 0 ? 1 : 16)) {
    return undefined;
  }
  const lines = (count: number) => {
    const all: number[] = [];
    while (all.length < count) all.push(all.length + 1);
    return active.reduce((kept, { pick }) => pick?.(kept) ?? kept, all);
  };
  return paths.map((path) => ({ path, numbered: active[0]?.numbers ?? false, lines }));
}
