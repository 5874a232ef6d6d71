/** Makes results of a runner's output as it comes, so that they survive however much of it the log drops. */
export interface Reader {
  /** One line of either stream. The log gets only what the reader prints. */
  line(text: string): void;
  close(exitCode: number | null): void;
}

export type Print = (text: string) => void;

const KEPT = 1200;

/** Adds to what a test said, of which the start and the end are kept. */
export function keep(said: string | undefined, more: string): string {
  const all = (said ?? '') + more;
  return all.length > 2 * KEPT ? all.slice(0, KEPT) + all.slice(-KEPT) : all;
}
