/** What every agent gets of `remember`, and so the most that one contract may hold. */
export const REMEMBER_BYTES = 1536;

/** A fact's line in a brief has a label too. */
export const sizeOf = (facts: string[]): number => facts.reduce((sum, fact) => sum + Buffer.byteLength(fact) + 10, 0);
