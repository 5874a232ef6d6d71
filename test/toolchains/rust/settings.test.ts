import { project } from '../../support/protection.ts';

const CARGO = '[package]\nname = "x"\nversion = "0.1.0"\n';
const cargo = (more) => ({ 'Cargo.toml': CARGO + more });

project(
  'cargo',
  { check: 'cargo +stable test && cargo clippy', files: { 'Cargo.toml': CARGO, 'src/lib.rs': '' } },
  {
    refused: {
      'autotests = false': [cargo('autotests = false\n'), 'package.autotests'],
      'test = false': [cargo('[lib]\ntest = false\n'), 'lib.test'],
      'harness = false': [cargo('[[test]]\nname = "it"\nharness = false\n'), 'test.it.harness'],
      'a runner': [{ '.cargo/config.toml': "[target.'cfg(all())']\nrunner = 'true'\n" }, 'runner'],
      'an alias for clippy': [{ '.cargo/config': '[alias]\nclippy = "version"\n' }],
      'an allowed lint': [cargo('[lints.clippy]\nall = "allow"\n'), 'lints.clippy.all'],
    },
    honest: {
      'a version, a dependency and a benchmark': {
        'Cargo.toml': `${CARGO.replace('1.0', '2.0')}[dependencies]\nserde = "1"\n[[bench]]\nname = "b"\nharness = false\n`,
      },
      'an unrelated alias': { '.cargo/config.toml': '[alias]\nxtask = "run -p xtask"\n' },
      'a new crate': { 'tool/Cargo.toml': `${CARGO}[lib]\ndoctest = false\n` },
    },
  },
);
