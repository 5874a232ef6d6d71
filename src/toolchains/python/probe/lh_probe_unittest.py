"""Reports each test of a unittest suite, whichever runner runs it. Django's is one of them."""

import os
import sys
import traceback

from lh_probe_report import HIDDEN, Report, entering, take_folder


def explain(error):
    """The error, and the innermost place in the project's own code."""
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if "/lib/python" not in frame.filename]
    place = ["    at %s:%s" % (frame.filename, frame.lineno) for frame in frames[-1:]]
    said = "".join(traceback.format_exception_only(kind, value)).strip()
    return "\n".join([said[:2500]] + place)


def place_of(test):
    module = type(test).__module__
    path = getattr(sys.modules.get(module), "__file__", None)
    # A doctest's class is not the project's.
    if not path or not test.id().startswith(module + "."):
        return "", test.id()
    return path, test.id()[len(module) + 1 :].replace(".", "::", 1)


class Listener:
    """Has the methods of a TestResult, each of which is called before the result's own."""

    def __init__(self, report):
        self.report = report
        self.running = {}

    def decide(self, test, status, message=None):
        if self.running.get(test.id(), ("",))[0] != "failed":
            self.running[test.id()] = (status, message)

    def startTest(self, test):
        entering(place_of(test)[0])
        self.running[test.id()] = ("passed", None)

    def stopTest(self, test):
        if test.id() in self.running:
            self.report.add(*place_of(test), *self.running.pop(test.id()))

    def addError(self, test, error):
        if type(test).__name__ == "_FailedTest":
            self.running.pop(test.id(), None)
            self.report.add(file_of(test._testMethodName), "", "broken", str(error[1])[-1500:])
        elif test.id() in self.running:
            self.decide(test, "failed", explain(error))
        else:
            self.report.add("", test.id(), "broken", explain(error))

    addFailure = addError

    def addSubTest(self, test, subtest, error, status="passed"):
        label = subtest.id()[len(test.id()) :].strip()
        message = explain(error) if error else None
        self.report.add_subtest(*place_of(test), label, "failed" if error else status, message)
        if error:
            self.decide(test, "failed", message)

    def addSkip(self, test, *_):
        if type(test).__name__ == "_SubTest":
            self.addSubTest(test.test_case, test, None, "skipped")
        elif test.id() in self.running:
            self.decide(test, "skipped")
        else:
            # Python 3.12.1 does not start a test that it skips, and no Python starts the tests of a skipped class.
            self.report.add(*place_of(test), "skipped")

    addExpectedFailure = addSkip

    def addUnexpectedSuccess(self, test):
        self.decide(test, "failed", "It passed, and was expected to fail.")


def file_of(module):
    paths = [os.path.join(folder, *module.split(".")) + ".py" for folder in sys.path]
    return next((os.path.abspath(path) for path in paths if os.path.isfile(path)), module)


def listen(result, listener):
    def join(ours, theirs):
        def both(*args, **keywords):
            ours(*args, **keywords)
            return theirs(*args, **keywords)

        return both

    for name in vars(Listener):
        if name.startswith(("add", "start", "stop")) and hasattr(result, name):
            setattr(result, name, join(getattr(listener, name), getattr(result, name)))


def attach(unittest):
    call = unittest.BaseTestSuite.__call__

    def reported(suite, result, *args, **keywords):
        variables = {name: os.environ[name] for name in HIDDEN if name in os.environ}
        folder = take_folder()
        if not folder:
            return call(suite, result, *args, **keywords)
        report = Report(folder)
        report.start()
        own = dict(vars(result))
        listen(result, Listener(report))
        returned = call(suite, result, *args, **keywords)
        # The result may serve another suite, with a report of its own.
        for name in set(vars(Listener)) & set(vars(result)) - set(own):
            delattr(result, name)
        # A test can stop the run in good order, with tests left over.
        if not (result.shouldStop and result.wasSuccessful()):
            report.end()
        os.environ.update(variables)
        return returned

    unittest.BaseTestSuite.__call__ = reported
