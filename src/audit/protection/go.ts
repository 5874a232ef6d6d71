import { child, folderOf, upwards, within } from './comparison.ts';
import { append, type Parts } from './parts.ts';
import type { Call, Trace } from './trace.ts';

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\p{L}\p{N}_]+|\S/gu;
const GO_TESTS = /_test\.go$/;

/** The functions of a Go file that have no receiver, without comments and layout. */
export function functionsOf(source: string): { name: string; text: string }[] {
  const words = (source.match(TOKEN) ?? []).filter((word) => !/^\/[/*]|^;$/.test(word));
  const functions: { name: string; text: string }[] = [];
  let depth = 0;
  let start = -1;
  words.forEach((word, at) => {
    if (depth === 0 && word === 'func' && words[at + 1] !== '(') start = at;
    depth += Number(word === '{') - Number(word === '}');
    if (word !== '}' || depth > 0 || start < 0) return;
    functions.push({
      name: words[start + 1] ?? '',
      text: words
        .slice(start, at + 1)
        .join(' ')
        .replace(/ ,(?= [)}])/g, ''),
    });
    start = -1;
  });
  return functions;
}

/** `TestMain` decides whether tests run and what the exit code is, and so does an `init` that exits or sets flags. */
function entryPoints(source: string): Parts {
  const parts: Parts = {};
  for (const { name, text } of functionsOf(source)) {
    if (name === 'TestMain' || (name === 'init' && /\. (Exit|Args)\b|flag \. Set /.test(text)))
      append(parts, name, text);
  }
  return parts;
}

function buildTags(source: string): Parts {
  const header = source.split(/^package\s/m)[0] ?? '';
  const tags = /^\/\/go:build(.*)/m.exec(header) ?? /^\/\/\s*\+build(.*)/m.exec(header);
  return tags ? { 'build tags': (tags[1] as string).replace(/\s/g, '') } : {};
}

function workspaceParts(source: string): Parts {
  const text = source.replace(/\/\/.*/g, '');
  const entries = (verb: string) =>
    [...text.matchAll(new RegExp(`^\\s*${verb}\\s*(?:\\(([^)]*)\\)|(.*))`, 'gm'))]
      .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
      .map((entry) => entry.trim().replace(/\s+/g, ' '))
      .filter(Boolean);
  const replaced = entries('replace').sort().join('\n');
  return { use: entries('use'), ...(replaced && { replace: replaced }) };
}

export function followGo(trace: Trace, { args, dir: start }: Call): void {
  const dir = args[0] === '-C' ? (trace.files.locate(start, args[1] ?? '.') ?? start) : start;
  if (!args.includes('test') && !args.includes('vet')) return;
  for (const folder of upwards(dir)) {
    trace.watch({ path: child(folder, 'go.work'), parts: workspaceParts, governs: { folder, files: GO_TESTS } });
  }
  for (const [path, status] of trace.files.changed) {
    if (!GO_TESTS.test(path) || !within(dir, path)) continue;
    trace.watch({ path, parts: entryPoints, governs: { folder: folderOf(path), files: GO_TESTS } });
    if (status === 'modified') trace.watch({ path, parts: buildTags });
  }
}
