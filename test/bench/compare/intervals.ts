// Intervals of 95%.

const Z = 1.96;
/** Student's t, by the degrees of freedom from 1. */
const T = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

export const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Wilson's, which holds for few tries too. */
export function shareInterval(hits: number, tries: number): [number, number] {
  const [centre, spread] = [hits + Z ** 2 / 2, Z * Math.sqrt((hits * (tries - hits)) / tries + Z ** 2 / 4)];
  return [(centre - spread) / (tries + Z ** 2), (centre + spread) / (tries + Z ** 2)];
}

/** Undefined for one value. */
export function meanInterval(values: number[]): [number, number] | undefined {
  const [mean, freedom] = [meanOf(values), values.length - 1];
  if (freedom < 1) return undefined;
  const error = Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)) / freedom);
  const spread = (T[freedom - 1] ?? Z + 2.6 / freedom) * error;
  return [Math.max(0, mean - spread), mean + spread];
}
