// Has Vitest, Jest or Mocha write its own JSON report beside this file. It only adds to the runner's arguments.
const file = `${__dirname}/${process.pid}.json`;

const ARGUMENTS = {
  vitest: ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`],
  jest: ['--json', `--outputFile=${file}`],
  mocha: ['--reporter=json', `--reporter-option=output=${file}`],
};

const runner = /\/(?:\.?bin\/(vitest|jest|mocha)(?:\.js)?|(vitest)\.mjs)$/.exec(process.argv[1] ?? '');
if (runner) process.argv.push(...ARGUMENTS[runner[1] ?? runner[2]]);
