"""Writes the kind of report that probes/report.ts describes."""

import os
import re
import sys
import time

# Bound now, since a test may replace them.
from io import open
from json import dumps, load

# A loop over generated inputs could otherwise outgrow the limit on a report's size.
MAX_SUBTESTS = 500

HERE = os.path.dirname(__file__)
HIDDEN = ("LH_PROBE_FOLDER", "PYTEST_ADDOPTS", "PATH", "PYTHONPATH")


def remove(name, pattern):
    rest = re.sub(pattern, "", os.environ.pop(name, ""))
    if rest:
        os.environ[name] = rest


def take_folder():
    """A runner that a test starts is that test's business, so the folder is hidden from all that follows."""
    folder = os.environ.pop("LH_PROBE_FOLDER", None)
    if folder:
        remove("PYTEST_ADDOPTS", os.environ.get("LH_PROBE_PYTEST_OPTIONS", ""))
        remove("PATH", re.escape(os.path.join(folder, "lh-probe") + os.pathsep))
        sys.path[:] = [entry for entry in sys.path if entry != HERE]
        ours = [finder for finder in sys.meta_path if type(finder).__name__ == "LhProbeFinder"]
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in ours or finder.stays]
        if not any(finder.stays for finder in ours):
            remove("PYTHONPATH", "{0}{1}|{1}?{0}$".format(re.escape(HERE), os.pathsep))
    return folder


def restored(env, folder):
    """A cleared environment with the kit's own variables, from where probes/path-entry.ts keeps them."""
    with open(os.path.join(folder, "lh-probe", "variables.json"), encoding="utf-8") as file:
        ours = load(file)
    return {**ours, **env, "PYTHONPATH": os.pathsep.join(filter(None, [HERE, env.get("PYTHONPATH")]))}


def entering(test_file):
    """Tells the coverage probe, if it is at work, whose test is about to run."""
    coverage = sys.modules.get("lh_probe_coverage")
    if test_file and coverage and coverage.WANTED:
        coverage.enter(str(test_file))


class Report:
    def __init__(self, folder):
        self.path = os.path.join(folder, "%024d-%d.jsonl" % (time.monotonic_ns(), os.getpid()))
        self.subtests = {}
        self.write("")

    def write(self, text):
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(text)

    def start(self):
        self.write('{"started":true}\n')

    def add(self, file, name, status, message=None):
        self.write(dumps({"file": file, "name": name, "status": status, "message": message}) + "\n")

    def add_subtest(self, file, name, label, status, message=None):
        """It is named as a parameter is, so that a waiver for its test covers it."""
        count = self.subtests[file, name] = self.subtests.get((file, name), 0) + 1
        if count <= MAX_SUBTESTS or status == "failed":
            self.add(file, "%s[%s]" % (name, label[:200]), status, message)

    def end(self):
        self.write('{"end":true}\n')
