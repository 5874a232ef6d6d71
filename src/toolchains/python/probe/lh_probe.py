import os, time
# Bound now, since a test may replace them.
from io import open
from json import dumps
import pytest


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

    def explain(self, report):
        lines = report.longreprtext.splitlines()
        telling = [line for line in lines if line.startswith(("E ", ">"))]
        return "\n".join(telling[:20] + lines[-1:] if telling and lines[-1] not in telling else telling or lines[-20:])[:3000]

    def pytest_configure(self, config):
        self.root = str(config.rootdir)

    def pytest_sessionstart(self):
        self.write('{"started":true}\n')

    def pytest_collectreport(self, report):
        if not report.passed:
            self.add(report.nodeid, "broken" if report.failed else "skipped", self.explain(report) if report.failed else None)

    def pytest_collection_finish(self, session):
        self.collected = len(session.items)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.tests[report.nodeid] = ("failed", self.explain(report))
        elif report.outcome != "rerun" and report.nodeid not in self.tests and (report.skipped or report.when == "call"):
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
    idle = {"-h", "--help", "-V", "--version", "--co", "--collect-only", "--fixtures", "--markers"}
    folder = os.environ.pop("LH_PROBE_FOLDER", None)
    if not folder:
        return
    # A pytest that a test starts is that test's business.
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").partition(' --junitxml="' + folder)[0]
    args[:] = [word for word in args if not word.startswith("--junitxml=" + folder)]
    if not idle.intersection(args):
        early_config.pluginmanager.register(Report(folder))
