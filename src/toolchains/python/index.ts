import { join } from 'node:path';
import { exportLines } from '../probes/variables.ts';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { detect, otherSpellings } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { installs } from './installs.ts';
import { modules } from './modules.ts';
import { packages } from './packages.ts';
import { probe } from './probe.ts';
import { settings } from './settings.ts';

export const python: Toolchain = {
  name: 'python',
  detect,
  otherSpellings,
  files: {
    source: /\.pyx?$/,
    test: /(^|[/._-])conftest\.\w+$|(^|\/)test[_-][^/]*\.py$/,
    setUp:
      /(^|\/)(setup\.(py|cfg)|pyproject\.toml|manage\.py|Pipfile|requirements[^/]*\.txt|(pytest|tox|mypy)\.ini|ruff\.toml)$/,
  },
  checkers,
  env: (cache) => ({
    PYTHONDONTWRITEBYTECODE: '1',
    UV_CACHE_DIR: join(cache, 'uv'),
    RUFF_CACHE_DIR: join(cache, 'ruff'),
    MYPY_CACHE_DIR: join(cache, 'mypy'),
  }),
  probe,
  settings,
  skips: {
    files: /\.py$/,
    skip: [
      /^[ \t]*@[\w.]*\b(skip|xfail|expectedFailure)\b[\s\S]*?^[ \t]*(async )?(def|class) (?<title>\w+)/,
      /\bdef (?<title>\w+)(?:(?!\bdef )[\s\S])*?^[ \t]*(pytest\.(skip|xfail)|self\.skipTest)\b/,
    ],
  },
  downloads: {
    program: 'uv',
    neededFor: ['uv.lock'],
    forExecutor: ({ writable }) =>
      exportLines({ UV_CACHE_DIR: join(writable, 'uv'), PIP_CACHE_DIR: join(writable, 'pip') }),
  },
  language: {
    files: /\.py$/,
    cases: /(^|\/)test_[^/]*\.py$|_test\.py$/,
    imports: /^[ \t]*(?:from [\w.]+ import (?:\([^)]*\)|[\w ,*]+)|import [\w., ]+)/gm,
    importOf: (stem) => `^ *(from|import) .*${stem}`,
    assertion: /\braises\(|\bt\.\w*[eE]qual/,
    modules,
    testsInSource: />>> /,
  },
  syntax: {
    files: /\.py$/,
    grammar: () => import('./grammar.ts'),
    suppressions: {
      wholeFile:
        /^#\s*((ruff|flake8):\s*noqa|mypy:\s*(ignore-errors|disable-error-code)|pylint:\s*(skip-file|disable)|type:\s*ignore)/,
      local: /#\s*(noqa|nosec|(type|pyright|ty):\s*ignore|pylint:\s*disable)/,
    },
  },
  programs: {
    launchers: ['uv', 'poetry', 'python[\\d.]*'],
    linters: ['ruff', 'mypy', 'pyright', 'flake8', 'black', 'isort'],
  },
  wording: {
    missingProgram: [/No module named pytest$/],
    refusedUnixSocket: [/\[Errno 1\] Operation not permitted(?<=\bAF_UNIX\b[\s\S]{0,3000})/],
    refusedSocket: [
      /\[Errno 1\] Operation not permitted(?:(?<=\bsocket\.py\b[\s\S]{0,600})|(?=[\s\S]{0,200}\bsocket\.py\b))/,
    ],
    uncompiled: [/\b(Syntax|Indentation)Error\b/],
    probe: [/\blh[_-]probe\b|--junitxml=\S*lh-reports-/],
  },
  copy,
  installs,
  packages,
};
