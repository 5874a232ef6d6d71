import { scratchRoot } from './scratch.ts';

let outside: NodeJS.ProcessEnv = {};
let entered = 0;

function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const key of Object.keys(process.env)) delete process.env[key];
  Object.assign(process.env, env);
}

/** Gives this process a fixture's environment, so that the kit can run in it. The function it returns undoes that. */
export function enterEnvironment(env: Record<string, string>): () => void {
  const own = { ...env, LH_TEST_SCRATCH: scratchRoot() };
  if (entered++ === 0) outside = { ...process.env };
  replaceEnvironment(own);
  return () => {
    if (--entered === 0) replaceEnvironment(outside);
  };
}
