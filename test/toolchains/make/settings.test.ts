import { project } from '../../support/protection.ts';

const MAKEFILE =
  'VERSION = 1.0.0\nRUN ?= pytest $(FLAGS)\nSRCS = a.c test_a.c\ninclude mk/*.mk\n-include local.mk\n.PHONY: test\ntest: lint $(SRCS)\n\t@$(RUN) --tag $(VERSION)\n\t$(MAKE) -C sub\ndocs:\n\tsphinx $(THEME)\n';
const make = (from, to) => ({ Makefile: [from, to] });

project(
  'make',
  {
    check: 'make -j 2 test',
    files: {
      Makefile: MAKEFILE,
      'mk/lint.mk': 'lint:\n\t./style.sh\n',
      'style.sh': 'grep -q a b\n',
      'sub/Makefile': 'all:\n\tgo vet\nother:\n\ttrue\n',
      'test_a.py': '',
    },
  },
  {
    refused: {
      'a recipe whose errors are ignored': [make('@$(RUN)', '-$(RUN)'), 'target test'],
      'a dropped prerequisite': [make(': lint', ':'), 'target test'],
      'a changed variable': [make('pytest', 'echo'), 'variable RUN'],
      'a variable that was unset': [make('docs:', 'FLAGS = --co\ndocs:'), 'variable FLAGS'],
      'a variable for the target': [make('docs:', 'test: RUN = true\ndocs:')],
      'a condition around the recipe': [make(/\t@.*\n/, 'ifdef NEVER\n\t@$(RUN) --tag $(VERSION)\nendif\n')],
      'another shell': [make('docs:', 'SHELL := /bin/true\ndocs:'), 'SHELL'],
      '.IGNORE': [make('docs:', '.IGNORE:\ndocs:')],
      'an exported variable': [make('docs:', 'export PYTEST_ADDOPTS = --co\ndocs:')],
      'a test file dropped from a list': [make(' test_a.c', ''), 'test files'],
      'a target that is no longer phony': [make('.PHONY: test', '.PHONY:')],
      'an included file': [{ 'mk/lint.mk': 'lint:\n' }, 'target lint'],
      'an optional include that appears': [{ 'local.mk': 'RUN = true\n' }],
      'a file that a glob includes': [{ 'mk/z.mk': 'test:\n\ttrue\n' }],
      'a GNUmakefile': [{ GNUmakefile: 'test:\n' }, 'takes the place'],
      'a new default goal in a sub-make': [{ 'sub/Makefile': ['all:', 'first:\nall:'] }, 'default goal'],
      'a script that a recipe calls': [{ 'style.sh': 'true\n' }],
      'a file named like a target': [{ lint: '' }, 'as done'],
      'the config of a runner behind a variable': [{ 'pytest.ini': '[pytest]\naddopts = --co\n' }],
    },
    honest: {
      'a version bump': make('1.0.0', '1.1.0'),
      'new source and test files': make('a.c test_a.c', 'b.c \\\n  test_a.c test_b.c'),
      'an unrelated target and variable': make('docs:', '.PHONY: clean\nTHEME = dark\nclean:\n\trm -rf out\ndocs:'),
      'comments and spacing': make(
        'test: lint $(SRCS)\n\t@',
        '# Runs all.\ntest:   lint  $(SRCS) # here\n\n\t# Quietly.\n\t',
      ),
      'another target of a sub-make': { 'sub/Makefile': ['true', 'false'] },
    },
  },
);

project(
  'a makefile with many variables on a line and no rule of its own',
  {
    check: 'make',
    files: { Makefile: `include rules.mk\n$(eval ${'$(A) '.repeat(60)})\n`, 'rules.mk': 'all:\n\tfalse\n' },
  },
  {
    refused: { 'a rule before the include': [{ Makefile: [/^/, 'none:\n'] }, 'default goal'] },
    honest: { 'a rule after it': { Makefile: [/$/, 'clean:\n'] } },
  },
);

project(
  'a makefile with a canned recipe and a pattern rule',
  {
    check: 'make check-unit',
    files: {
      Makefile: 'define RUN\n\t# All.\n\tsh $(DIR)/run.sh\nendef\nDIR = ci\ncheck-%:\n\t$(RUN) $*\n',
      'ci/run.sh': 'false\n',
    },
  },
  {
    refused: {
      'a change after a comment in it': [make('\tsh', '\t-sh'), 'variable RUN'],
      'a variable that it uses': [make('= ci', '= .'), 'variable DIR'],
      'a setting behind a variable called define': [make(/^/, 'define = 1\nSHELL = true\ndefine A\nendef\n'), 'SHELL'],
      'a script that it calls': [{ 'ci/run.sh': 'true\n' }],
      "the pattern's recipe": [make('$*', 'none'), 'target check-unit'],
    },
    honest: { 'another canned recipe': make(/$/, 'define HELP\ncheck-unit: runs the tests\nendef\n') },
  },
);
