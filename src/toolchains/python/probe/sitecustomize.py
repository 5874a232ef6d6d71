"""Python loads this at its start, from PYTHONPATH. It attaches the probes to the tools that are imported."""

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


def attach_to_tox(request):
    """tox clears the environment of its commands. They get the probes' variables back, and no other."""
    init = request.ExecuteRequest.__init__

    def probed(self, *args, **keywords):
        init(self, *args, **keywords)
        folder = os.environ.get("LH_PROBE_FOLDER")
        if folder and self.run_id.startswith("commands"):
            self.env = __import__("lh_probe_report").restored(self.env, folder)

    request.ExecuteRequest.__init__ = probed


def fix_start_method(context):
    """From Python 3.14, processes start through a server on a Unix socket, which the sandbox forbids."""
    import socket

    default = context._default_context
    if default._default_context.get_start_method() != "forkserver":
        return
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.bind("")
            server.listen()
    except OSError:
        default._default_context = context._concrete_contexts["spawn"]


PROBES = {
    "unittest": attach_to_unittest,
    "_pytest.config.findpaths": attach_to_pytest,
    "tox.execute.request": attach_to_tox,
}


class LhProbeFinder:
    """Calls a function when its module is loaded. `take_folder` removes the finder, unless tests need it too."""

    def __init__(self, awaited, stays=False):
        self.awaited, self.stays = awaited, stays

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name in self.awaited else None
        # A zip file's loader is shared by all its modules.
        if spec and isinstance(spec.loader, SourceFileLoader):
            execute = spec.loader.exec_module

            def execute_and_attach(module):
                del spec.loader.exec_module
                execute(module)
                # A program may have taken this folder off sys.path.
                if self.stays or PathFinder.find_spec("lh_probe_report"):
                    self.awaited[name](module)

            spec.loader.exec_module = execute_and_attach
        return spec


def start_coverage():
    """The finder stays, and with it this folder on PYTHONPATH, so that a test's child processes are measured too."""
    try:
        coverage = __import__("lh_probe_coverage")
        if coverage.WANTED:
            sys.meta_path.insert(0, LhProbeFinder(coverage.start(), stays=True))
    except Exception:
        # A fault here must cost the coverage, never the user's command.
        pass


if sys.version_info >= (3, 7):
    from importlib.machinery import PathFinder, SourceFileLoader

    if os.environ.get("LH_PROBE_FOLDER"):
        sys.meta_path.insert(0, LhProbeFinder(PROBES))
    if os.environ.get("LH_COVERAGE"):
        start_coverage()
    if sys.version_info >= (3, 14) and sys.platform == "linux":
        sys.meta_path.insert(0, LhProbeFinder({"multiprocessing.context": fix_start_method}, stays=True))
    load_the_real_one()
