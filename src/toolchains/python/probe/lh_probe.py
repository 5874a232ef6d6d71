"""A pytest plugin that reports each test, in the form that probes/report.ts describes.

pytest finds it through its entry point on PYTHONPATH. Unlike `-p`, that costs nothing when a command sets a
PYTHONPATH of its own; pytest's JUnit report then takes its place.
"""

import os
import time

# Bound now, since a test may replace them.
from io import open
from json import dumps

import pytest

RUNS_NO_TESTS = {"-h", "--help", "-V", "--version", "--co", "--collect-only", "--fixtures", "--markers"}


def explain(report):
    """The failing statement, the error's lines and the place; or else the end of what pytest says."""
    lines = report.longreprtext.splitlines()
    telling = [line for line in lines if line.startswith(("E ", ">"))]
    if telling and lines[-1] not in telling:
        telling = telling[:20] + lines[-1:]
    return "\n".join(telling or lines[-20:])[:3000]


class Report:
    def __init__(self, folder):
        self.path = os.path.join(folder, "%024d-%d.jsonl" % (time.monotonic_ns(), os.getpid()))
        self.tests = {}
        self.collected = self.finished = 0
        self.write("")

    def write(self, text):
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(text)

    def add(self, nodeid, status, message=None):
        file, _, name = nodeid.partition("::")
        test = {"file": os.path.join(self.root, file), "name": name, "status": status, "message": message}
        self.write(dumps(test) + "\n")

    def pytest_configure(self, config):
        self.root = str(config.rootdir)

    def pytest_sessionstart(self):
        self.write('{"started":true}\n')

    def pytest_collectreport(self, report):
        if report.failed:
            self.add(report.nodeid, "broken", explain(report))
        elif not report.passed:
            self.add(report.nodeid, "skipped")

    def pytest_collection_finish(self, session):
        self.collected = len(session.items)

    def pytest_runtest_logreport(self, report):
        undecided = report.outcome != "rerun" and report.nodeid not in self.tests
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
            self.write('{"end":true}\n')


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    folder = os.environ.pop("LH_PROBE_FOLDER", None)
    if not folder:
        return
    # A pytest that a test starts is that test's business.
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").partition(' --junitxml="' + folder)[0]
    args[:] = [word for word in args if not word.startswith("--junitxml=" + folder)]
    if not RUNS_NO_TESTS.intersection(args):
        early_config.pluginmanager.register(Report(folder))
