// A user's own agent, as small as one can be: it asks a server what to do about its prompt, and gives that to the shell.
import { spawnSync } from 'node:child_process';
import { text } from 'node:stream/consumers';

const body = JSON.stringify({ role: process.env.LH_ROLE, prompt: await text(process.stdin) });
const script = await (await fetch(process.env.OWN_AGENT_URL, { method: 'POST', body })).text();
process.exit(spawnSync('sh', ['-c', script, 'own', ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1);
