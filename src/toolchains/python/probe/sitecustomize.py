"""Python loads this at its start, from PYTHONPATH. It attaches the unittest probe if unittest is ever imported."""

import os
import sys


def load_the_real_one():
    """This file hides any other of its name, such as the one with which a distribution or coverage.py sets itself up."""
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if os.path.abspath(folder) != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


class UnittestFinder:
    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest" else None
        if spec and hasattr(spec.loader, "exec_module"):
            execute = spec.loader.exec_module

            def execute_and_attach(module):
                execute(module)
                # A program may have taken this folder off sys.path.
                if PathFinder.find_spec("lh_probe_unittest") and hasattr(module, "BaseTestSuite"):
                    __import__("lh_probe_unittest").attach(module)

            spec.loader.exec_module = execute_and_attach
        return spec


if sys.version_info >= (3, 7):
    from importlib.machinery import PathFinder

    if os.environ.get("LH_PROBE_FOLDER"):
        sys.meta_path.insert(0, UnittestFinder())
    load_the_real_one()
