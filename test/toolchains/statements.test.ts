// Statements and their mutants, in each language that has a grammar.
import { expect, test } from 'vitest';
import { parserOf } from '../../src/toolchains/lookup.ts';
import { parse } from '../../src/toolchains/syntax/statements.ts';

async function statementsOf(path, text) {
  return parse(text, path, (await parserOf(path).syntax.grammar()).grammar).statements;
}

/** A line for each statement: where it is, and its mutant. */
const listing = async (path, text) =>
  (await statementsOf(path, text)).map(
    ({ head, inFunction, mutation }) => `${head[0]} ${inFunction ?? '-'}: ${mutation?.change ?? ''}`,
  );

const TYPESCRIPT = `'use strict';
import { log } from 'logs';
type Order = { cents: number };
declare const VERSION: 1;
const LIMIT = 5000;
export const isFree = (order: Order): boolean => order.cents >= LIMIT;
export class Cart {
  add(cents: number) {
    if (cents < 0) throw new RangeError('negative');
    if (this.verbose) console.log('adding', cents + 1);
    logger.debug(items.map((item) => item.id));
    this.total += cents;
    const label = 'Total: ' + this.total;
    return { label, total: this.total - 1 };
  }
}
if (import.meta.vitest) it('adds', () => expect(1 + 1).toBe(2));
`;

test('TypeScript: types, imports and tests are no statements, and what only logs has no mutant', async () => {
  expect(await listing('a.ts', TYPESCRIPT)).toEqual([
    '5 -: `5000` → `5001`',
    '6 isFree: `order.cents >= LIMIT` → `order.cents < LIMIT`',
    '9 add: `cents < 0` → `false`',
    '9 add: ',
    '10 add: ',
    '10 add: ',
    '11 add: ',
    '12 add: `this.total += cents;` removed',
    '13 add: ',
    '14 add: `{ label, total: this.total - 1 }` → `undefined`',
  ]);
});

test('CRLF changes nothing', async () => {
  expect(await listing('a.ts', TYPESCRIPT.replaceAll('\n', '\r\n'))).toEqual(await listing('a.ts', TYPESCRIPT));
});

test('a component has the statements of its script, on their own lines', async () => {
  const text =
    '<template>\n  <p>{{ a + b }}</p>\n</template>\n<script setup lang="ts">\nfunction sum(): number {\n  return a + b;\n}\n</script>\n';
  expect(await listing('a.vue', text)).toEqual(['6 sum: `a + b` → `a - b`']);
});

test('nothing is mutated near what does not parse', async () => {
  const text = 'function a() {\n  return 1 + ) 2;\n}\n\nfunction b() {\n  return true;\n}\n';
  expect(await listing('a.js', text)).toEqual(['6 b: `true` → `false`']);
});

test('Python', async () => {
  const text = `"""Fees."""
if TYPE_CHECKING:
    Cents = int


def fee(self, cents: int) -> int:
    """In cents."""
    global rate
    later: int
    logger.info("fee of %s", cents + 1)
    if not cents:
        pass
    self.count = 1
    return lookup(cents)
`;
  expect(await listing('a.py', text)).toEqual([
    '10 fee: ',
    '11 fee: `not cents` → `False`',
    '13 fee: `self.count = 1` removed',
    '14 fee: `lookup(cents)` → `None`',
  ]);
});

test('Go: a mutant leaves each variable in use, and returns a value of each type', async () => {
  const text = `package shop

var limit = 5

func (c *Cart) Split(cents int) (first, second int, err error) {
	if left := cents % 2; left != 0 {
		return 0, 0, nil
	}
	c.count++
	log.Printf("split")
	return half(cents), half(cents), check(cents)
}
`;
  const statements = await statementsOf('a.go', text);
  expect(statements.map(({ mutation }) => mutation?.text)).toEqual([
    'false && (left != 0)',
    '1',
    'if false { c.count++ }',
    undefined,
    'if false { return half(cents), half(cents), check(cents) }; return *new(int), *new(int), *new(error)',
  ]);
});

test('Rust: inline tests are left out, and only a type with a default is given it', async () => {
  const text = `fn total(items: &[u32]) -> Result<u32, Error> {
    println!("adding");
    if let Some(first) = items.first() {
        seen.push(first);
    }
    Ok(sum(items))
}

fn cart() -> Cart {
    Cart::new()
}

#[cfg(test)]
mod tests {
    fn helper() -> u32 { 1 + 1 }
}
`;
  expect(await listing('a.rs', text)).toEqual([
    '2 total: ',
    '3 total: ',
    '4 total: `seen.push(first);` removed',
    '6 total: `Ok(sum(items))` → `Ok(Default::default())`',
    '10 cart: ',
  ]);
});
