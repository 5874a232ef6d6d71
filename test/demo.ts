// Plays the product's main story on the real Codex in a scratch project, and prints the record that the hooks wrote.
import { Fixture } from './support/fixture.ts';
import { DEMO, REQUEST, SHOP } from './support/story.ts';

console.log(`This is the real Codex CLI with the real hooks. The model is scripted: it needs no account and no network.

The user asks: "${REQUEST}"
The script has the second executor hide a bug behind a test that asserts nothing. The suite is green.
`);

const shop = new Fixture(SHOP, 'shop');
console.log('$ lh-codex-kit init --yes --trust');
console.log((await shop.kit(['init', '--yes', '--trust'])).stdout);
console.log(`\n$ codex exec "${REQUEST}"   (about 15 seconds)`);
const session = await shop.codex(DEMO);
const run = await shop.status();
if (run?.status !== 'complete') {
  console.error(`${session.stderr}\nThe scripted run did not complete. Codex's output is above.`);
  process.exit(1);
}
console.log(`\n$ lh-codex-kit status\n${(await shop.kit(['status'])).stdout}`);
console.log(`\n$ cat .lh-state/verified.md\n${shop.verified()}`);
