"""Writes which of the wanted lines run, in the form that formats/coverage.ts describes.

Each line is written when a test file first reaches it, so nothing is lost to a fork, a kill or os._exit.
"""

import os
import sys
from dis import findlinestarts

FOLDER = os.environ["LH_COVERAGE"]
MONITORS = sys.version_info >= (3, 12)

# The request is JSON that is also Python. `json` is left for the program to import, which a test may watch.
with open(os.path.join(FOLDER, "request.json"), encoding="utf-8") as request:
    REQUEST = eval(request.read(), {})
ROOT = REQUEST["root"]
WANTED = {path: set(lines) for path, lines in REQUEST["lines"].items() if path.endswith(".py")}
NAMES = {path.rpartition("/")[2] for path in WANTED}

tests = []
seen = {path: set() for path in WANTED}


def quoted(text):
    return '"%s"' % text.replace("\\", "\\\\").replace('"', '\\"')


# The functions are bound now, since a test may replace them.
def write(path=None, lines=(), more="", calls=(os.open, os.write, os.close, os.getpid)):
    start, put, close, pid = calls
    spans = ",".join("[%d,0,%d,0]" % (line, line + 1) for line in lines)
    ran = "%s:[%s]" % (quoted(path), spans) if path else ""
    text = '{"watched":"python","tests":[%s],"ran":{%s}%s}\n' % (",".join(map(quoted, tests)), ran, more)
    try:
        file = start("%s/%d.jsonl" % (FOLDER, pid()), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        put(file, text.encode("utf-8", "replace"))
        close(file)
    except OSError:
        pass


def content(file, start=open):
    with start(file, "rb") as opened:
        return opened.read()


class Paths(dict):
    """The wanted path of each file that code comes from. A tool such as tox runs an installed copy of it."""

    def __missing__(self, file):
        self[file] = None
        name = file.replace("\\", "/").rpartition("/")[2]
        for path in WANTED if name in NAMES else ():
            try:
                own = os.path.join(ROOT, path)
                is_copy = "site-packages" in file and file.endswith(os.sep.join(path.split("/")[-2:]))
                if os.path.samefile(file, own) or (is_copy and content(file) == content(own)):
                    self[file] = path
                    write(path)
            except Exception:
                pass
        return self[file]


paths = Paths()


def reach(path, line):
    if line in WANTED[path] and line not in seen[path]:
        seen[path].add(line)
        write(path, [line])


def monitor():
    """From Python 3.12, an event can be turned off where it has come once, so the code runs at full speed."""
    events, tool = sys.monitoring.events, 4

    def on_start(code, _offset):
        if paths[code.co_filename]:
            sys.monitoring.set_local_events(tool, code, events.LINE)
        return sys.monitoring.DISABLE

    def on_line(code, line):
        reach(paths[code.co_filename], line)
        return sys.monitoring.DISABLE

    sys.monitoring.use_tool_id(tool, "lh-probe")
    sys.monitoring.register_callback(tool, events.PY_START, on_start)
    sys.monitoring.register_callback(tool, events.LINE, on_line)
    sys.monitoring.set_events(tool, events.PY_START)


# By a code object's id: the object, which keeps that id its own, and its lines that are yet to run.
unseen = {}


def on_call(frame, _event, _argument):
    """Before that, only a function with wanted lines that are yet to run is traced."""
    code = frame.f_code
    path = paths[code.co_filename]
    if not path:
        return None
    if id(code) not in unseen:
        unseen[id(code)] = code, {line for _, line in findlinestarts(code)} & WANTED[path] - seen[path]
    left = unseen[id(code)][1]
    if not left:
        return None

    def on_line(frame, event, _argument):
        if frame.f_lineno in left and event == "line":
            left.discard(frame.f_lineno)
            reach(path, frame.f_lineno)
        return on_line

    return on_line


def attach_to_coverage(control):
    """Before Python 3.12 there is one tracer at a time. If coverage.py takes its place, this reads what that finds."""
    save = control.Coverage.save

    def read(self, *args, **keywords):
        saved = save(self, *args, **keywords)
        del tests[:]
        try:
            data = self.get_data()
            for file in data.measured_files():
                if paths[file]:
                    write(paths[file], WANTED[paths[file]].intersection(data.lines(file)))
        except Exception:
            pass
        return saved

    control.Coverage.save = read


def attach_to_threading(threading):
    threading.settrace(on_call)


def enter(test_file):
    """A runner's probe calls this before each test."""
    # Python takes a tracer away when that meets the limit on recursion.
    if not MONITORS and sys.gettrace() is None:
        sys.settrace(on_call)
    path = os.path.relpath(test_file, ROOT).replace(os.sep, "/")
    if tests == [path]:
        return
    tests[:] = [path]
    for lines in seen.values():
        lines.clear()
    unseen.clear()
    if MONITORS:
        sys.monitoring.restart_events()
    is_ours = MONITORS or sys.gettrace() is on_call
    write(more="" if is_ours else ',"isPartial":true')


def start():
    """Gives the functions to call when certain modules are loaded."""
    if MONITORS:
        monitor()
        return {}
    if "threading" in sys.modules:
        attach_to_threading(sys.modules["threading"])
    sys.settrace(on_call)
    return {"coverage.control": attach_to_coverage, "threading": attach_to_threading}
