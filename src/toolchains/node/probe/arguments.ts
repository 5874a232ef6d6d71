export const isGiven = (pattern: RegExp): boolean => process.argv.slice(2).some((word) => pattern.test(word));
