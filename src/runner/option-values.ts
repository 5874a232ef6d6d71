// What the options of `run` may be, for the command line and the workbench's forms alike.

export interface ValueRule {
  pattern: RegExp;
  /** Follows "Give". */
  expected: string;
}

export const LIMIT_VALUES = {
  rounds: { pattern: /^0*[1-9]\d*$/, expected: 'a whole number above 0' },
  time: { pattern: /^(?=.*[1-9])\d*\.?\d+$/, expected: 'a number above 0, with no unit' },
  tokens: {
    pattern: /^(?=.*[1-9])(\d+|\d+(\.\d+)?[km])$/i,
    expected: 'a number of tokens, such as 800000, 800k or 1.5M',
  },
} satisfies Record<string, ValueRule>;
