// Compiled by lh-codex-kit. `init` replaces this file.
// The hooks and the command share it, so that an upgrade is one write. Each compiles only the parts that it uses.
const { compileFunction } = require('node:vm');

const modules = new Map();

function load(name) {
  if (!Object.hasOwn(PARTS, name)) return require(name);
  if (!modules.has(name)) {
    modules.set(name, {});
    const start = compileFunction(PARTS[name], ['require', 'module', '__dirname'], { filename: name });
    start(load, modules.get(name), __dirname);
  }
  return modules.get(name).exports;
}

module.exports = load;
