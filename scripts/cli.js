#!/usr/bin/env node
// Starts the command. The nearest package.json decides whether Node takes this for a module, so it is valid either way.
Promise.all([import('node:fs'), import('node:module')]).then(([{ realpathSync }, { createRequire }]) => {
  createRequire(realpathSync(process.argv[1]))('./kit.bundle')('./cli.js');
});
