"""A pytest plugin that reports each test, in the form that probes/report.ts describes.

pytest finds it through its entry point on PYTHONPATH. Unlike `-p`, that costs nothing when a command sets a
PYTHONPATH of its own; pytest's JUnit report then takes its place.
"""

import os

import pytest
from lh_probe_report import Report, entering, take_folder

RUNS_NO_TESTS = {"-h", "--help", "-V", "--version", "--co", "--collect-only", "--fixtures", "--markers"}


def explain(report):
    """The failing statement, the error's lines and the place; or else the end of what pytest says."""
    lines = report.longreprtext.splitlines()
    telling = [line for line in lines if line.startswith(("E ", ">"))]
    if telling and lines[-1] not in telling:
        telling = telling[:20] + lines[-1:]
    return "\n".join(telling or lines[-20:])[:3000]


class Plugin:
    def __init__(self, folder):
        self.report = Report(folder)
        self.tests = {}
        self.collected = self.finished = 0

    def place_of(self, nodeid):
        file, _, name = nodeid.partition("::")
        return os.path.join(self.root, file), name

    def add(self, nodeid, status, message=None):
        self.report.add(*self.place_of(nodeid), status, message)

    def pytest_configure(self, config):
        self.root = str(config.rootdir)

    def pytest_sessionstart(self):
        self.report.start()

    def pytest_collectreport(self, report):
        if report.failed:
            self.add(report.nodeid, "broken", explain(report))
        elif not report.passed:
            self.add(report.nodeid, "skipped")

    def pytest_collection_finish(self, session):
        self.collected = len(session.items)

    def pytest_runtest_logreport(self, report):
        # A subtest is reported under its test's id, and that it passed or was skipped says nothing of the test.
        is_subtest = type(report).__name__.lower() == "subtestreport"
        if is_subtest:
            label = report.head_line[len(report.location[2]) :].strip()
            message = explain(report) if report.failed else None
            self.report.add_subtest(*self.place_of(report.nodeid), label, report.outcome, message)
        undecided = not is_subtest and report.outcome != "rerun" and report.nodeid not in self.tests
        if report.failed:
            self.tests[report.nodeid] = ("failed", explain(report))
        elif undecided and (report.skipped or report.when == "call"):
            self.tests[report.nodeid] = ("skipped" if report.skipped else "passed", None)
        if report.when == "teardown" and report.nodeid in self.tests:
            self.finished += 1
            self.add(report.nodeid, *self.tests.pop(report.nodeid))

    def pytest_sessionfinish(self, exitstatus):
        # pytest.exit() ends a session in good order, with tests left over.
        if exitstatus != 0 or self.finished >= self.collected:
            self.report.end()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    entering(os.path.join(str(item.config.rootdir), item.nodeid.partition("::")[0]))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    folder = take_folder()
    if not folder:
        return
    args[:] = [word for word in args if not word.startswith("--junitxml=" + folder)]
    if not RUNS_NO_TESTS.intersection(args):
        early_config.pluginmanager.register(Plugin(folder))
