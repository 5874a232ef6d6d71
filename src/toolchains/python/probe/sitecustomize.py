"""Python loads this at its start, from PYTHONPATH. It attaches the probes to unittest and pytest, if they are imported."""

import os
import sys


def load_the_real_one():
    """This file hides any other of its name, such as the one with which a distribution or coverage.py sets itself up."""
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if os.path.abspath(folder) != here])
    if not (spec and spec.loader):
        # Python takes this for the usual case, and forgets the module.
        raise ModuleNotFoundError("No module named %r" % __name__, name=__name__)
    from importlib.util import module_from_spec

    sys.modules[__name__] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[__name__])


def attach_to_unittest(unittest):
    if hasattr(unittest, "BaseTestSuite"):
        __import__("lh_probe_unittest").attach(unittest)


def attach_to_pytest(findpaths):
    """pytest reads its settings before it loads a plugin. An empty report shows that it got no further."""
    determine_setup = findpaths.determine_setup

    def reported(*args, **keywords):
        try:
            return determine_setup(*args, **keywords)
        except Exception:
            if os.environ.get("LH_PROBE_FOLDER"):
                __import__("lh_probe_report").Report(os.environ["LH_PROBE_FOLDER"])
            raise

    findpaths.determine_setup = reported


class LhProbeFinder:
    """Waits for one module. `take_folder` removes it."""

    def __init__(self, name, attach):
        self.name, self.attach = name, attach

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == self.name else None
        # A zip file's loader is shared by all its modules.
        if spec and isinstance(spec.loader, SourceFileLoader):
            execute = spec.loader.exec_module

            def execute_and_attach(module):
                del spec.loader.exec_module
                execute(module)
                # A program may have taken this folder off sys.path.
                if PathFinder.find_spec("lh_probe_report"):
                    self.attach(module)

            spec.loader.exec_module = execute_and_attach
        return spec


if sys.version_info >= (3, 7):
    from importlib.machinery import PathFinder, SourceFileLoader

    if os.environ.get("LH_PROBE_FOLDER"):
        sys.meta_path[:0] = [
            LhProbeFinder("unittest", attach_to_unittest),
            LhProbeFinder("_pytest.config.findpaths", attach_to_pytest),
        ]
    load_the_real_one()
