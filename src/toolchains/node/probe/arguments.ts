export const isGiven = (pattern: RegExp): boolean => process.argv.slice(2).some((word) => pattern.test(word));

export function addArguments(...added: string[]): void {
  const dashes = process.argv.indexOf('--');
  process.argv.splice(dashes < 0 ? process.argv.length : dashes, 0, ...added);
}
