import { child, folderOf, upwards, within } from './comparison.ts';
import { readableSettings, type Selection, selectedParts, stringsOf, wholeFile } from './formats.ts';
import { canonical, localImports, properties, stringsIn, tokensOf, withoutProperties } from './javascript.ts';
import { JAVASCRIPT } from './names.ts';
import { type Parts, type PartsReader, partsOf, WHOLE } from './parts.ts';
import { type Call, FIRST_DEFINITION, optionValues, type Trace, type Watch } from './trace.ts';

export interface ConfigFile extends Selection {
  name: RegExp;
}

/** Where a runner or a linter finds its settings. The first of `configs` also reads a file that an option names. */
export interface Tool {
  configs: [ConfigFile, ...ConfigFile[]];
  /** The files that it examines. */
  examines: RegExp;
  configOptions?: string[];
  /** Options and keys whose values are files that it loads. */
  loadOptions?: string[];
  loadKeys?: RegExp;
  /** It cannot run without a config, so the first one takes nothing away. */
  needsConfig?: boolean;
  /** Configs in folders below are not its concern. */
  flat?: boolean;
}

function readerOf(config: ConfigFile): PartsReader {
  return (text, path): Parts => {
    if (!JAVASCRIPT.test(path)) return selectedParts(text, path, config);
    const all = tokensOf(text);
    const tokens = config.harmless ? withoutProperties(all, config.harmless) : all;
    const kept = canonical(config.keys ? properties(tokens, config.keys) : tokens);
    return kept ? { [config.keys ? 'test settings' : WHOLE]: kept } : {};
  };
}

const ENDINGS = ['', '.js', '.ts', '.mjs', '.cjs', '.mts', '.cts', '.tsx', '.jsx', '.json', '/index.js', '/index.ts'];

/** The file of the project that a module specifier means, if it means one. */
export function resolveModule({ files }: Trace, dir: string, specifier: string): string | undefined {
  const stem = files.locate(dir, specifier.replace('<rootDir>', '.'));
  if (!stem || stem.includes('node_modules/')) return undefined;
  const candidates = [...ENDINGS.map((ending) => stem + ending), stem.replace(/\.([cm]?)js$/, '.$1ts')];
  // A new `setup.js` can take the place of `setup.ts`, so the first that either side has is the one to watch.
  return candidates.find((path) => files.had(path) || files.changed.has(path));
}

/** Watches code that a runner loads before the tests. */
export function watchLoaded(trace: Trace, dir: string, specifiers: string[], governs?: Watch['governs']): void {
  for (const path of specifiers.flatMap((specifier) => resolveModule(trace, dir, specifier) ?? [])) {
    trace.watch({ path, parts: wholeFile, governs });
  }
}

async function followConfig(trace: Trace, tool: Tool, config: ConfigFile, watch: Omit<Watch, 'parts'>): Promise<void> {
  const { path, governs } = watch;
  if (!trace.first('config', path, config.name.source, String(config.keys))) return;
  trace.watch({ ...watch, parts: readerOf(config) });
  const text = await trace.files.before(path);
  if (text === undefined) return;
  const tokens = JAVASCRIPT.test(path) ? tokensOf(text) : [];
  const settings = [...readableSettings(text, path)].filter(([key]) => config.keys?.test(key) ?? true);
  const named = (keys: RegExp) => [
    ...stringsIn(properties(tokens, keys)),
    ...settings.flatMap(([key, value]) => (keys.test(key.slice(key.lastIndexOf('.') + 1)) ? stringsOf(value) : [])),
  ];
  for (const folder of new Set([folderOf(path), governs?.folder ?? ''])) {
    watchLoaded(trace, folder, tool.loadKeys ? named(tool.loadKeys) : [], governs);
  }
  for (const specifier of [...localImports(tokens), ...named(/^(extends?|path|preset|projects)$/)]) {
    const other = resolveModule(trace, folderOf(path), specifier);
    if (!other) continue;
    // Vitest's config often merges Vite's, and a config may import package.json for the version.
    const known = tool.configs.find(({ name }) => name.test(other.slice(other.lastIndexOf('/') + 1)));
    if (known || !other.endsWith('package.json'))
      await followConfig(trace, tool, known ?? config, { path: other, governs });
  }
}

/** Watches a tool's configs: those above the folder it runs in, and those above anything that changed below it. */
export async function watchTool(trace: Trace, { args, dir }: Call, tool: Tool): Promise<void> {
  const { files } = trace;
  const governs = (folder: string) => ({ folder, files: tool.examines });
  watchLoaded(trace, dir, optionValues(args, tool.loadOptions ?? []), governs(dir));
  for (const path of optionValues(args, tool.configOptions ?? []).flatMap((word) => files.locate(dir, word) ?? [])) {
    const config = tool.configs.find(({ name }) => name.test(path.slice(path.lastIndexOf('/') + 1))) ?? tool.configs[0];
    await followConfig(trace, tool, config, {
      path,
      governs: governs(dir),
      mild: files.had(path) ? undefined : FIRST_DEFINITION,
    });
  }
  if (!trace.first('tool', dir, tool.configs[0].name.source)) return;
  const below = tool.flat ? [] : [...files.touched.keys()].filter((folder) => folder !== dir && within(dir, folder));
  const found = [...upwards(dir), ...below].flatMap((folder) =>
    tool.configs.flatMap((config) =>
      files
        .names(folder)
        .flatMap((name) => (config.name.test(name) ? { config, folder, path: child(folder, name) } : [])),
    ),
  );
  const inForce = async ({ config, path }: (typeof found)[number]) =>
    Object.keys(partsOf(readerOf(config), await files.before(path), path)).length > 0;
  const configured: typeof found = [];
  if (found.some(({ path }) => files.changed.has(path)))
    for (const entry of found) if (await inForce(entry)) configured.push(entry);
  const mild = tool.needsConfig && configured.length === 0 ? FIRST_DEFINITION : undefined;
  for (const { config, folder, path } of found) {
    await followConfig(trace, tool, config, { path, governs: governs(folder), mild });
    const hidden = configured.find((other) => other.folder === folder && other.path !== path);
    if (hidden && config === tool.configs[0] && !files.had(path)) {
      trace.watch({
        path,
        parts: () => ({ [`it takes the place of ${hidden.path}`]: path }),
        governs: governs(folder),
      });
    }
  }
}
