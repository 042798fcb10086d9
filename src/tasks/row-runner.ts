/** `entryPoint` is a Python identifier, so it needs no quoting. */
export function testScript(entryPoint: string): string {
  return `#!/bin/bash
# One block, so that bash has read all of it before the solution runs.
{
  reward=0
  PYTHONHASHSEED=0 python3 -B -s /tests/run.py ${entryPoint} </dev/null && reward=1
  rm -rf /logs/verifier/{reward.txt,reward.json,ctrf.json}
  echo $reward >/logs/verifier/reward.txt
  exit
}
`;
}

/** Imports are paid for at every grading. Python has loaded all of these already, except ctypes. */
export const RUNNER = String.raw`"""Runs check.py on /app/solution.py in a child process, and exits with 0 if it passed."""
import builtins
import ctypes
import os
import sys

PR_SET_CHILD_SUBREAPER = 36
SIGKILL = 9
REPORT_BYTES = 65536


def run_file(path, names):
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec"), names)
    return names


def prompt_names():
    try:
        return run_file("/tests/prompt.py", {"__name__": "solution"})
    except SyntaxError:  # It stops in the middle of a statement.
        return {}


def remembering(function, results):
    def call(*args, **kwargs):
        results[:] = [function(*args, **kwargs)]
        return results[0]

    return call if type(function) is type(call) else function


def run_check(entry_point):
    sys.path = sys.path[1:] + ["/app"]  # Last, so that it cannot shadow a standard module.
    solution = sys.modules["solution"] = type(sys)("solution")
    solution.__file__ = "/app/solution.py"
    given = prompt_names()
    run_file(solution.__file__, vars(solution))
    results = []
    candidate = remembering(getattr(solution, entry_point), results)

    # The tests see the solution's names, but not in place of builtins or the prompt's helpers.
    visible = {name: value for name, value in vars(solution).items() if name not in vars(builtins)}
    visible.update(given)
    visible[entry_point] = candidate
    names = run_file("/tests/check.py", dict(visible))
    check = names.pop("check")
    if "check" in visible:  # Inside the tests, that name means the solution's function.
        names["check"] = visible["check"]
    try:
        check(candidate)
    except AssertionError as error:
        if results and not error.args:  # Without this, every wrong answer fails in the same words.
            error.args = ("the last call returned " + repr(results[0])[:200],)
        raise


def report_check(report, proof):
    """Writes the proof, or the exception's class and then its traceback."""
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    try:
        run_check(sys.argv.pop())
    except BaseException as error:
        sys.stderr = open(report, "w", encoding="utf-8", errors="replace")
        print(type(error).__name__, file=sys.stderr)
        sys.__excepthook__(type(error), error, error.__traceback__)
        sys.stderr.flush()
    else:
        os.write(report, proof)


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


def main():
    proof = os.urandom(16).hex().encode()  # No exit status or output can pass for this.
    report = os.memfd_create("report")
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Even a daemon stays our child.
    child = os.fork()
    if child == 0:
        try:
            report_check(report, proof)
        finally:
            os._exit(0)
    status = os.waitpid(child, 0)[1]
    end_descendants()

    written = os.pread(report, REPORT_BYTES, 0)
    if written == proof:
        os.write(1, b"PASSED check\n")
        os._exit(0)
    name, _, traceback = written.partition(b"\n")
    if not name.decode(errors="replace").isidentifier():
        name = b"Killed" if os.WIFSIGNALED(status) else b"SystemExit"
    os.write(1, traceback.rstrip() + b"\nFAILED check - " + name + b"\n")
    os._exit(1)


main()
`;
