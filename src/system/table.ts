// The values that JSON, TOML and YAML files parse to.

export type Table = Record<string, unknown>;

/** Empty for any other value, so that a setting can be looked up whatever the file holds. */
export const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});

export type Path = (string | number)[];

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

export const listAt = (table: unknown, key: string): unknown[] =>
  isTable(table) && Array.isArray(table[key]) ? table[key] : [];

export const valueAt = (table: unknown, path: Path): unknown =>
  path.reduce((value, part) => (value as Table | null | undefined)?.[part], table);

/** The same text for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === 'bigint') return `${item}n`;
    return isTable(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  });
}
