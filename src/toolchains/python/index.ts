import { join } from 'node:path';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { detect } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
import { language } from './language.ts';
import { probe } from './probe.ts';
import { settings } from './settings.ts';
import { skips } from './skips.ts';
import { otherSpellings } from './spellings.ts';
import { wording } from './wording.ts';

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
  skips,
  downloads,
  language,
  programs: {
    launchers: ['uv', 'poetry', 'python[\\d.]*'],
    linters: ['ruff', 'mypy', 'pyright', 'flake8', 'black', 'isort'],
  },
  wording,
  copy,
};
