// Compiled by lh-codex-kit. `init` replaces this file.
// The hooks and the command share it, so that an upgrade is one write. Each unpacks only the parts that it uses,
// which are JavaScript in Brotli and base64.
const { compileFunction } = require('node:vm');
const { brotliDecompressSync } = require('node:zlib');

const modules = new Map();

function load(name) {
  if (!Object.hasOwn(PARTS, name)) return require(name);
  if (!modules.has(name)) {
    modules.set(name, {});
    const code = brotliDecompressSync(Buffer.from(PARTS[name], 'base64')).toString();
    const start = compileFunction(code, ['require', 'module', '__dirname'], { filename: name });
    start(load, modules.get(name), __dirname);
  }
  return modules.get(name).exports;
}

module.exports = load;
