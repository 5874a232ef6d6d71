/** An object of parsed JSON, TOML or YAML. */
export type Table = Record<string, unknown>;

/** Empty for any other value, so that a setting can be looked up whatever the file holds. */
export const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});
