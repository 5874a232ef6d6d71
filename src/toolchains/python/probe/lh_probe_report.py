"""Writes the kind of report that probes/report.ts describes."""

import os
import time

# Bound now, since a test may replace them.
from io import open
from json import dumps

# A loop over generated inputs could otherwise outgrow the limit on a report's size.
MAX_SUBTESTS = 500


def take_folder():
    """A runner that a test starts is that test's business, so the folder is hidden from all that follows."""
    folder = os.environ.pop("LH_PROBE_FOLDER", None)
    if folder:
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").partition(' --junitxml="' + folder)[0]
    return folder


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
