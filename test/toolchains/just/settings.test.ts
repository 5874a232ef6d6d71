import { project } from '../../support/protection.ts';

project(
  'just',
  {
    check: 'just test',
    files: {
      'test_a.py': '',
      justfile: 'run := "pytest"\n\ntest: lint\n  {{run}} -q\n\nlint:\n  ruff check\n\ndocs:\n  mkdocs build\n',
    },
  },
  {
    refused: {
      'a recipe that it depends on': [{ justfile: ['ruff', '-ruff'] }, 'lint'],
      'a variable': [{ justfile: ['pytest', 'true'] }, 'run'],
      'another shell': [{ justfile: [/^/, 'set shell := ["true"]\n'] }, 'shell'],
      "its runner's config": [{ 'pytest.ini': '[pytest]\naddopts = --co\n' }],
    },
    honest: {
      'another recipe, and a comment': {
        justfile: ['docs:\n  mkdocs', '# Pages.\nout := "site"\ndocs:\n  sphinx {{out}}'],
      },
    },
  },
);
