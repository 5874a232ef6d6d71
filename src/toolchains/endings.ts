/** Gives a function that finds the paths whose stem is, or ends in, some whole segments. */
export function byEnding(paths: string[], stemOf: (path: string) => string): (ending: string) => string[] {
  const index = new Map<string, string[]>();
  for (const path of paths) {
    const segments = stemOf(path).split('/');
    for (const ending of segments.map((_, at) => segments.slice(at).join('/'))) {
      index.get(ending)?.push(path) ?? index.set(ending, [path]);
    }
  }
  return (ending) => index.get(ending) ?? [];
}
