// Loaded into the kit's processes by NODE_OPTIONS. It counts each write and each start of a program as a step, and at
// the step that is due it waits for the fault to be dealt. So faults fall where they matter, whatever the machine's load.
const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');

const [steps, due, reached] = ['steps', 'due', 'reached'].map((name) => join(process.env.LH_STEPS, name));
let isCounting = false;

function step() {
  fs.appendFileSync(steps, '.');
  if (!fs.existsSync(due) || fs.statSync(steps).size < Number(fs.readFileSync(due, 'utf8'))) return;
  fs.unlinkSync(due);
  fs.symlinkSync(String(process.pid), reached);
  while (fs.lstatSync(reached, { throwIfNoEntry: false }))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

function count(owner, name) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (!isCounting) {
      isCounting = true;
      try {
        step();
      } catch {
        // Another process took the step first, or this one is in the sandbox.
      }
      isCounting = false;
    }
    return original.apply(this, args);
  };
}

for (const verb of ['write', 'writeFile', 'rename', 'unlink', 'mkdir', 'rmdir', 'symlink', 'chmod', 'fchmod']) {
  count(fs, `${verb}Sync`);
}
count(ChildProcess.prototype, 'spawn');

// Codex's terminal shows a hook's warnings, and `codex exec` does not.
const { write } = process.stdout;
process.stdout.write = function (text, ...rest) {
  if (/^\{"systemMessage"/.test(text)) fs.appendFileSync(join(process.env.LH_STEPS, 'warnings'), text);
  return write.call(this, text, ...rest);
};
require('node:module').syncBuiltinESMExports();
