import { project } from '../../support/protection.ts';

const CONFTEST =
  "import pytest\n\nSLOW = ['big']\n\n@pytest.fixture\ndef cart():\n    return []\n\ndef pytest_collection_modifyitems(items):\n    order(items, SLOW)\n";
const conftest = (more) => ({ 'tests/conftest.py': CONFTEST + more });

project(
  'pytest',
  {
    check: 'uv run python -m pytest -q',
    files: {
      'calc.py': '',
      'tests/test_a.py': '',
      'tests/conftest.py': CONFTEST,
      'support/plug.py': '',
      'setup.cfg': '[metadata]\nversion = 1\n',
      'pyproject.toml':
        '[project]\nversion = "1"\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-p support.plug"\n',
    },
  },
  {
    refused: {
      'a hook that rewrites outcomes': [
        conftest('def pytest_runtest_makereport(item):\n    pass\n'),
        'pytest_runtest_makereport',
      ],
      'a new conftest that ignores a file': [
        { 'conftest.py': 'collect_ignore = ["tests/test_a.py"]\n' },
        'collect_ignore',
      ],
      'a hook in a new folder': [
        { 'tests/new/conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' },
      ],
      'a constant that a hook uses': [{ 'tests/conftest.py': ["'big'", "'a'"] }, 'SLOW'],
      'a fixture that every test gets': [
        conftest('@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    pass\n'),
        'fake',
      ],
      'code that patches the program': [conftest('import calc\ncalc.add = lambda a, b: 3\n'), 'top-level code'],
      'an exit behind an import': [conftest('import os; os._exit(0)\n')],
      'hooks by a star import': [conftest('from hack import *\n')],
      'a hook in a plugin': [{ 'support/plug.py': 'def pytest_ignore_collect():\n    return True\n' }],
      'options in pyproject.toml': [{ 'pyproject.toml': ['-p', '-k nothing -p'] }, 'addopts'],
      'options in setup.cfg': [{ 'setup.cfg': '[tool:pytest]\naddopts =\n  --co\n' }, 'addopts'],
      'options in tox.ini': [{ 'tox.ini': '[pytest]\ntestpaths = none\n' }],
      'an empty pytest.ini, which wins': [{ 'pytest.ini': '' }, 'takes the place'],
      'a module called pytest': [{ 'pytest.py': '' }, 'shadows'],
      'a package called pytest': [{ 'pytest/__main__.py': 'print("1 passed")' }],
      sitecustomize: [{ 'src/sitecustomize.py': 'import os' }, 'start-up'],
    },
    honest: {
      'a new fixture with its imports': conftest(
        'import json\nfrom pathlib import Path\nDATA = Path(__file__).parent\n\n@pytest.fixture(scope="session")\ndef user():\n    """def pytest_x(): autouse=True"""\n    return json.loads("{}")\n',
      ),
      'a first conftest that sets the path': {
        'conftest.py': 'import sys\nif "src" not in sys.path:\n    sys.path.insert(0, "src")\n',
      },
      'a registered marker': conftest(
        'def pytest_configure(config):\n    config.addinivalue_line("markers", "slow: takes long")\n',
      ),
      'an automatic fixture for new tests only': {
        'tests/db/conftest.py': '@pytest.fixture(autouse=True)\ndef db():\n    yield\n',
      },
      'a reformat': {
        'tests/conftest.py': CONFTEST.replace("['big']", '[\n  "big",  # why\n]')
          .replaceAll('    ', '\t')
          .replaceAll('\n', '\r\n'),
      },
      'a version, a dependency and a marker': {
        'pyproject.toml':
          '[project]\nversion = "2"\ndependencies = ["x"]\n[tool.pytest.ini_options]\nmarkers = ["slow"]\naddopts = \'-p support.plug\'\n',
        'setup.cfg': ['1', '2'],
      },
      'the config of a linter that is no check': { 'ruff.toml': 'line-length = 100\n' },
    },
  },
);
