/** Where a runner or a linter finds its settings. */
export interface Tool {
  /** The first also says how to read a file that one of `configOptions` names. */
  configs?: SettingsFile[];
  configOptions?: string[];
  /** The files that it tests or lints. While the checkpoint has none, a change to its settings is only flagged. */
  examines?: RegExp;
  /** Options and keys whose values are files that it loads, which are protected whole. */
  loadOptions?: string[];
  loadKeys?: RegExp;
  /** Keys that name more files of settings, besides `extends`. */
  extendKeys?: RegExp;
  /** It reads one config in a folder, so a new one of the first kind hides the others, however empty it is. */
  readsOne?: boolean;
  /** It cannot run without a config, so the first one takes nothing away. */
  needsConfig?: boolean;
}

/** For JSON, YAML, TOML and INI, by dotted key; for a config in JavaScript, by the name of a property. */
export interface Selection {
  /** The keys that may not be added, changed or dropped; all, if it is left out. */
  keys?: RegExp;
  harmless?: RegExp;
  /** Keys whose list may grow. */
  growing?: RegExp;
  /** For a file whose name does not end in its format. */
  format?: 'toml' | 'yaml' | 'ini' | 'properties';
}

/**
 * With `kept` or `fixed`, a file of any format is searched for passages that start outside comments and strings. A match
 * that leaves a bracket open runs on to where that closes, so `/add_test\s*\(/` finds whole calls and `/^test\s*\{/` a
 * whole block. `^` and `$` mean a line's ends. Layout never counts, and nor does a passage that `harmless` matches.
 * With no selection at all, the whole file is protected.
 */
export interface SettingsFile extends Selection {
  name: RegExp;
  /** The subfolder that holds it, such as `.cargo`. */
  under?: string;
  /** It counts in the command's folder, and in those above and below that unless this says which. */
  where?: 'above' | 'below';
  /** Passages that may not be changed or dropped. More may come. */
  kept?: RegExp;
  /** Passages that may not be added either. */
  fixed?: RegExp;
}
