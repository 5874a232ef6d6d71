// Runs every `*.bench.ts` here, or those named on the command line: `npm run bench -- round ledger`.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

const SUFFIX = '.bench.ts';
const names = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith('-'));
const asked = firstOption < 0 ? words : words.slice(0, firstOption);
const options = firstOption < 0 ? [] : words.slice(firstOption);

const unknown = asked.find((name) => !names.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${names.join(', ')}.`);
  process.exit(2);
}

const model = options.includes('--live') ? '' : ' The model is scripted.';
console.log(`Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model}).${model}`);
for (const name of asked.length > 0 ? asked : names) {
  console.log(`\n## ${name}\n`);
  await (await import(`./${name}${SUFFIX}`)).default(options);
}
