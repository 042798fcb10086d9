import { LINK } from "./row-link.js";

/** `entryPoint` is a Python identifier, so it needs no quoting. */
export function testScript(entryPoint: string): string {
  return `#!/bin/bash
# One block, so that bash has read all of it before the solution runs.
{
  reward=0
  PYTHONHASHSEED=0 python3 -B -s /tests/run.py ${entryPoint} </dev/null && reward=1
  # If the solution has locked a reward of its own in place, the verifier must not end well.
  rm -rf /logs/verifier/{reward.txt,reward.json,ctrf.json} || kill -KILL $$
  echo $reward >/logs/verifier/reward.txt
  exit
}
`;
}

/** Imports are paid for at every grading. Python has loaded all of these already, except ctypes. */
export const RUNNER = String.raw`"""Runs check.py on /app/solution.py, each in its own process, and exits with 0 if it passed."""
import builtins
import ctypes
import io
import marshal
import os
import sys

PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36
SIGKILL = 9
NOBODY = 65534
REPORT_CHARACTERS = 65536
SOLUTION, CHECK, PROMPT = "/app/solution.py", "/tests/check.py", "/tests/prompt.py"
${LINK}

def describe(error):
    sys.stderr, before = io.StringIO(), sys.stderr
    sys.__excepthook__(type(error), error, error.__traceback__)
    text, sys.stderr = sys.stderr.getvalue(), before
    lines = text.split("\n  File ")
    return "\n  File ".join(line for line in lines if not line.startswith('"' + __file__))


def read(path):
    with open(path, "rb") as file:
        return file.read()


def run(path, source, names):
    exec(compile(source, path, "exec"), names)
    return names


def new_module():
    module = sys.modules["solution"] = type(sys)("solution")
    module.__file__ = SOLUTION
    return module


def load_solution():
    sys.path.append("/app")  # Last, so that it cannot shadow a standard module.
    module = new_module()
    run(SOLUTION, read(SOLUTION), vars(module))
    return module


def leave_root():
    """Root could rewrite the standard modules that the tests import."""
    try:
        for folder, _, names in os.walk("/app") if os.getuid() == 0 else ():
            for name in (".", *names):
                os.lchown(os.path.join(folder, name), NOBODY, NOBODY)
        os.setuid(NOBODY)
    except OSError:  # It is not root, or has none of root's powers.
        pass


def serve(link):
    leave_root()
    link.send("value", load_solution)
    link.listen()


def prompt_names():
    try:
        return run(PROMPT, read(PROMPT), vars(new_module()))
    except SyntaxError:  # It stops in the middle of a statement.
        return {}


def names_for(source, solution, given):
    """The tests see the solution's names, but not in place of builtins or the prompt's helpers."""
    names = {}
    for name in dir(solution):
        if isinstance(given.get(name), type) and given[name].__module__ == "solution":
            given[name] = getattr(solution, name)  # Both sides must mean one class.
        if name in vars(builtins) or name.encode() not in source:
            continue
        try:
            names[name] = __import__(name) if name.encode() + b"." in source else getattr(solution, name)
        except ImportError:
            names[name] = getattr(solution, name)
    return {**names, **given}


def run_check(link, source, entry_point):
    given = prompt_names()
    solution = sys.modules["solution"] = link.listen()()
    function = getattr(solution, entry_point)
    results = []

    def candidate(*args, **kwargs):
        results[:] = [function(*args, **kwargs)]
        return results[0]

    visible = names_for(source, solution, given)
    visible[entry_point] = function if isinstance(given.get(entry_point), Remote) else candidate
    names = run(CHECK, source, dict(visible))
    check = names.pop("check")
    if "check" in visible:  # Inside the tests, that name means the solution's function.
        names["check"] = visible["check"]
    try:
        check(visible[entry_point])
    except AssertionError as error:
        if results and not error.args:  # Without this, every wrong answer fails in the same words.
            error.args = ("the last call returned " + repr(results[0])[:200],)
        raise


def kill_children():
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open("/proc/" + pid + "/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    os.kill(int(pid), SIGKILL)
        except OSError:  # It has ended already.
            pass


def end_descendants():
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_children()
    except ChildProcessError:
        pass


def start_solution(output):
    """Forks before the tests are read, so that the child's memory holds nothing of them."""
    requests, replies = os.pipe(), os.pipe()
    child = os.fork()
    if child == 0:
        try:
            for descriptor in (output, requests[1], replies[0]):
                os.close(descriptor)
            serve(Link(requests[0], replies[1], guarded=False))
        finally:
            os._exit(0)
    os.close(requests[0])
    os.close(replies[1])
    return child, Link(replies[0], requests[1], guarded=True)


def main():
    del sys.path[0]  # The solution could put a module in /tests.
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Even a daemon stays our child.
    output = os.dup(1)
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    child, link = start_solution(output)
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # Closes this process's memory and descriptors to the child.
    source = read(CHECK)
    os.remove(CHECK)
    try:
        run_check(link, source, sys.argv.pop())
    except BaseException as raised:
        error = raised
    else:
        end_descendants()
        os.write(output, b"PASSED check\n")
        os._exit(0)

    name = type(error).__name__
    if name == "SystemExit" and not hasattr(error, "remote_traceback"):
        name = "Killed" if os.WIFSIGNALED(os.waitpid(child, 0)[1]) else name
    end_descendants()
    if not os.path.lexists(CHECK):
        with open(CHECK, "wb") as file:  # The traceback quotes it.
            file.write(source)
    text = describe(error)
    if hasattr(error, "remote_traceback"):
        frames = text.partition("\n" + type(error).__name__)[0]
        text = frames + "\n" + str(error.remote_traceback).split("last):\n", 1)[-1]
    report = "%s\nFAILED check - %s\n" % (text[:REPORT_CHARACTERS].rstrip(), name if name.isidentifier() else "Error")
    os.write(output, report.encode(errors="replace"))
    os._exit(1)


main()
`;
