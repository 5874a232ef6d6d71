import { expect, test } from 'vitest';
import { meanInterval, shareInterval } from './intervals.ts';

const near = (...values) => values.map((value) => expect.closeTo(value, 2));

test('the intervals are those of the tables', () => {
  expect(shareInterval(8, 10)).toEqual(near(0.49, 0.943));
  expect(shareInterval(0, 5)).toEqual(near(0, 0.435));
  expect(meanInterval([4, 5, 6])).toEqual(near(2.517, 7.483));
  expect(meanInterval([4])).toBeUndefined();
});
