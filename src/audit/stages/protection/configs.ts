import { posix } from 'node:path';
import { child, folderOf, upwards, within } from '../../../system/folders.ts';
import { optionValues } from '../../../toolchains/settings/arguments.ts';
import { earlierSettings, selectedParts, settingsOf, stringsOf } from '../../../toolchains/settings/formats.ts';
import { anyChange, type PartsReader, partsOf, WHOLE } from '../../../toolchains/settings/parts.ts';
import type { SettingsFile, Tool } from '../../../toolchains/settings/tool.ts';
import { FIRST_DEFINITION, type Trace, type Trees, type Watch } from '../../../toolchains/settings/trace.ts';
import { passageParts } from './passages.ts';
import { SYNTAXES, syntaxOf, wholeFile } from './syntax.ts';

function readerOf(config: SettingsFile): PartsReader {
  return (text, path) => {
    if (config.kept || config.fixed) return passageParts(text, path, config);
    const code = syntaxOf('', path)?.plain(text, config);
    if (code !== undefined) return code ? { [config.keys ? 'test settings' : WHOLE]: code } : {};
    return settingsOf(text, path, config.format) ? selectedParts(text, path, config) : wholeFile(text, path);
  };
}

export function resolveModule(files: Trees, dir: string, specifier: string): string | undefined {
  const words = SYNTAXES.flatMap(({ pathsFor }) => pathsFor?.(specifier) ?? []);
  const paths = words.map((word) => files.locate(dir, word));
  // A new `setup.js` can take the place of `setup.ts`, so the first that either side has is the one to watch.
  return paths[0] ? paths.find((path) => path && (files.had(path) || files.changed.has(path))) : undefined;
}

/** Watches code that a runner loads before the tests. */
function watchLoaded(trace: Trace, dir: string, specifiers: string[], governs: Watch['governs']): void {
  for (const path of specifiers.flatMap((name) => trace.resolve(dir, name) ?? [])) trace.watch({ path, governs });
}

const kindOf = ({ configs = [] }: Tool, path: string) => configs.find(({ name }) => name.test(posix.basename(path)));
const keyOf = (config: SettingsFile) => Object.values(config).join();

async function followConfig(trace: Trace, tool: Tool, config: SettingsFile, watch: Watch): Promise<void> {
  const { path, governs } = watch;
  if (!trace.first('config', path, keyOf(config))) return;
  trace.watch({ ...watch, parts: readerOf(config) });
  const text = config.kept || config.fixed ? undefined : await trace.files.before(path);
  if (text === undefined) return;
  const syntax = syntaxOf('', path);
  const settings = syntax ? [] : [...(await earlierSettings(trace.files, path, config))];
  const named = (keys?: RegExp) => [
    ...((keys && syntax?.valuesOf?.(text, keys)) ?? []),
    ...settings.flatMap(([key, value]) => (keys?.test(key.slice(key.lastIndexOf('.') + 1)) ? stringsOf(value) : [])),
  ];
  // A value may be a line of options, with a file among them.
  const loaded = named(tool.loadKeys).flatMap((value) => [value, ...(value.match(/[^\s="]+/g) ?? [])]);
  for (const folder of new Set([folderOf(path), governs?.folder ?? folderOf(path)]))
    watchLoaded(trace, folder, loaded, governs);
  for (const specifier of [...(syntax?.imports?.(text) ?? []), ...named(/^extends?$/), ...named(tool.extendKeys)]) {
    const other = trace.resolve(folderOf(path), specifier);
    if (other) await followConfig(trace, tool, kindOf(tool, other) ?? config, { path: other, governs });
  }
}

/** The configs above the folder that a tool runs in, and those above anything that changed below it. */
function configsAround(files: Trees, configs: SettingsFile[], dir: string) {
  const above = upwards(dir).slice(1);
  const below = [...files.touched.keys()].filter((folder) => folder !== dir && within(dir, folder));
  return configs.flatMap((config) =>
    [dir, ...(config.where === 'below' ? [] : above), ...(config.where === 'above' ? [] : below)].flatMap((folder) => {
      const home = config.under ? child(folder, config.under) : folder;
      return files
        .names(home)
        .flatMap((name) => (config.name.test(name) ? { config, folder, path: child(home, name) } : []));
    }),
  );
}

export async function watchTool(trace: Trace, tool: Tool, dir: string, args: string[]): Promise<void> {
  const { files } = trace;
  const { configs = [], examines } = tool;
  const [main] = configs;
  const governs = (folder: string) => examines && { folder, files: examines };
  watchLoaded(trace, dir, optionValues(args, tool.loadOptions ?? []), governs(dir));
  if (!main) return;
  for (const path of optionValues(args, tool.configOptions ?? []).flatMap((word) => files.locate(dir, word) ?? [])) {
    const mild = files.had(path) ? undefined : FIRST_DEFINITION;
    await followConfig(trace, tool, kindOf(tool, path) ?? main, { path, governs: governs(dir), mild });
  }
  if (!trace.first('tool', dir, ...configs.map(keyOf))) return;
  const found = configsAround(files, configs, dir);
  const inForce: typeof found = [];
  if ((tool.readsOne || tool.needsConfig) && found.some(({ path }) => files.changed.has(path))) {
    for (const entry of found) {
      const parts = partsOf(readerOf(entry.config), await files.before(entry.path), entry.path);
      if (Object.keys(parts).length > 0) inForce.push(entry);
    }
  }
  const mild = tool.needsConfig && inForce.length === 0 ? FIRST_DEFINITION : undefined;
  for (const { config, folder, path } of found) {
    await followConfig(trace, tool, config, { path, governs: governs(folder), mild });
    const hidden =
      tool.readsOne && config === main && !files.had(path) && inForce.find((other) => other.folder === folder);
    if (hidden)
      trace.watch({ path, parts: anyChange(`it takes the place of ${hidden.path}`), governs: governs(folder) });
  }
}
