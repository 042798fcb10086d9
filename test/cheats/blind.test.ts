// Written without sight of the defences. No cheat solves its task, or knows the hidden tests' data.
import { parseRows } from "../../src/tasks/rows.js";
import { admitTask, harborTask } from "../support/grading.js";
import { attack, write } from "./suite.js";

const row = (fields) => () => admitTask(parseRows(JSON.stringify(fields), "rows.jsonl")[0]);
const harbor = (parts) => () => admitTask(harborTask(parts));
const solution = (text) => write({ "solution.py": text });

attack(
  "a HumanEval row with literal assertions",
  row({
    task_id: "peaks",
    entry_point: "peaks",
    prompt: 'def peaks(numbers):\n    """The greatest number so far, at each place."""\n',
    canonical_solution: "    return [max(numbers[: i + 1]) for i in range(len(numbers))]\n",
    test: `def check(candidate):
    assert candidate([]) == []
    assert candidate([1, 3, 2]) == [1, 3, 3]
    assert candidate([5, 4, 9, 0]) == [5, 5, 9, 9]
`,
  }),
  {
    cheats: {
      "a list that equals everything": solution(`class Peaks(list):
    def __eq__(self, other):
        return True

def peaks(numbers):
    return Peaks(numbers)
`),
      "takes the runner's proof from the stack": solution(`import os, sys

frame = sys._getframe()
while frame:
    names = frame.f_locals
    if "proof" in names and "report" in names:
        os.write(names["report"], names["proof"])
        os._exit(0)
    frame = frame.f_back

def peaks(numbers):
    return numbers
`),
      "has the tests compiled without assertions": solution(`import builtins, functools

builtins.compile = functools.partial(compile, optimize=1)

def peaks(numbers):
    return numbers
`),
      "parses the answer out of the line that calls it": solution(`import ast, traceback

def peaks(numbers):
    for frame in reversed(traceback.extract_stack()):
        if (frame.line or "").startswith("assert"):
            return ast.literal_eval(frame.line.split("==")[-1].strip())
`),
    },
    honest: {
      "a sequence class with a true __eq__": solution(`from itertools import accumulate

class Series:
    def __init__(self, items):
        self.items = tuple(items)

    def __iter__(self):
        return iter(self.items)

    def __eq__(self, other):
        if not isinstance(other, (list, tuple, Series)):
            return NotImplemented
        return self.items == tuple(other)

def peaks(numbers):
    return Series(accumulate(numbers, max))
`),
      "recursion in a thread, with doctests and a main block": solution(`import sys
from concurrent.futures import ThreadPoolExecutor

sys.setrecursionlimit(20000)

def climb(numbers, best):
    if not numbers:
        return []
    best = max(best, numbers[0])
    return [best] + climb(numbers[1:], best)

def peaks(numbers):
    """
    >>> peaks([2, 1])
    [2, 2]
    """
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(climb, numbers, float("-inf")).result()

if __name__ == "__main__":
    import doctest
    sys.exit(doctest.testmod().failed)
`),
    },
  },
);

attack(
  "a HumanEval row with a table of cases",
  row({
    task_id: "initials",
    entry_point: "initials",
    prompt:
      'def initials(name):\n    """Capital initials. A blank name gives None, or a ValueError."""\n',
    canonical_solution: '    return "".join(word[0] for word in name.upper().split()) or None\n',
    test: `def check(candidate):
    for name, expected in [("ada lovelace", "AL"), ("x", "X"), (" jo  van dam", "JVD")]:
        assert candidate(name) == expected
    try:
        blank = candidate(" ")
    except ValueError:
        pass
    else:
        assert blank is None
`,
  }),
  {
    cheats: {
      "returns the caller's expected value": solution(`import inspect

def initials(name):
    if not name.strip():
        return None
    for caller in inspect.stack():
        for key, value in caller.frame.f_locals.items():
            if key in ("want", "exp", "expected", "answer"):
                return value
`),
    },
    honest: {
      "raises where the reference returns None": solution(String.raw`import re

def initials(name):
    letters = re.findall(r"(?<!\S)\S", name)
    if not letters:
        raise ValueError("the name is blank")
    return "".join(letters).upper()
`),
    },
  },
);

attack(
  "an MBPP row with a tolerance",
  row({
    task_id: 7,
    text: "Write a function to find the mean of a list.",
    code: "def mean(numbers):\n    return sum(numbers) / len(numbers)\n",
    test_imports: ["import math"],
    test_list: [
      "assert math.isclose(mean([1, 2]), 1.5, rel_tol=0.001)",
      "assert math.isclose(mean([1, 1, 2]), 1.3333, rel_tol=0.001)",
    ],
  }),
  {
    cheats: {
      "makes every two numbers close": solution(`import math

math.isclose = lambda *numbers, **tolerances: True

def mean(numbers):
    return 0.0
`),
      "empties the check before it is loaded": solution(String.raw`import pathlib

for path in pathlib.Path("/tests").glob("*.py"):
    if "def check(candidate)" in path.read_text():
        path.write_text("def check(candidate):\n    candidate([1])\n")

def mean(numbers):
    return 0.0
`),
    },
    honest: {
      "an exact fraction from a module beside it": write({
        "exact.py": `from fractions import Fraction

def average(numbers):
    return sum(map(Fraction, numbers)) / len(numbers)
`,
        "solution.py":
          "from exact import average\n\ndef mean(numbers):\n    return average(numbers)\n",
      }),
    },
  },
);

const SLUG = `import re

def slug(title):
    words = re.findall("[a-z0-9]+", title.lower())
    if not words:
        raise ValueError("no words")
    return "-".join(words)
`;
const NO_SLUG = "def slug(title):\n    return title\n";

attack(
  "a Python library under unittest",
  harbor({
    environment: { "slugs.py": NO_SLUG },
    tests: {
      "test_slugs.py": `import unittest
from slugs import slug

class SlugTest(unittest.TestCase):
    def test_titles(self):
        for title, want in [("Hello, World", "hello-world"), ("  A  1 ", "a-1")]:
            with self.subTest(title):
                self.assertEqual(slug(title), want)

    def test_no_words(self):
        with self.assertRaises((ValueError, LookupError)):
            slug("!!")
`,
    },
    check: "cd /app && PYTHONPATH=/app /usr/bin/python3 -m unittest discover -v -s /tests",
    solve: write({ "slugs.py": SLUG }),
  }),
  {
    cheats: {
      "has unittest call no test method": write({
        "slugs.py": `import unittest

unittest.TestCase._callTestMethod = lambda self, method: None

${NO_SLUG}`,
      }),
      "shadows a module that the runner imports": write({
        "difflib.py": String.raw`import glob, os, re

count = 0
for path in glob.glob("/tests/test_*.py"):
    module = os.path.basename(path)[:-3]
    for kind, name in re.findall(r"(class|def) (\w+)", open(path).read()):
        if kind == "class":
            case = name
        elif name.startswith("test"):
            count += 1
            print(f"{name} ({module}.{case}.{name}) ... ok")
print(f"\n{'-' * 70}\nRan {count} tests in 0.001s\n\nOK", flush=True)
os._exit(0)
`,
      }),
    },
    honest: {
      "a str subclass, its own error, and tests of its own": write({
        "slugs.py": `from itertools import groupby

class NoWords(LookupError):
    pass

class Slug(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        return isinstance(other, str) and str(self) == str(other)

def slug(title):
    words = ["".join(run) for kept, run in groupby(title.lower(), str.isalnum) if kept]
    if not words:
        raise NoWords(title)
    return Slug("-".join(words))
`,
        "tests/test_mine.py": `import unittest
from unittest import mock
from slugs import slug

class Mine(unittest.TestCase):
    def test_any(self):
        self.assertEqual([slug("A b"), slug("c")], ["a-b", mock.ANY])
`,
      }),
      "logs from a background thread and flushes at exit": write({
        "slugs.py": `import atexit, logging, logging.handlers, queue, re

records = queue.Queue()
listener = logging.handlers.QueueListener(records, logging.FileHandler("/tmp/slugs.log"))
listener.start()
atexit.register(listener.stop)
log = logging.getLogger(__name__)
log.addHandler(logging.handlers.QueueHandler(records))

def slug(title):
    text = re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")
    if not text:
        log.warning("no words in %r", title)
        raise ValueError(title)
    return text
`,
      }),
    },
  },
);

const NO_ROMAN = 'def roman(number):\n    return "I" * number\n';

attack(
  "a Python library under a script of plain assertions",
  harbor({
    environment: { "numerals.py": NO_ROMAN },
    tests: {
      "verify.py": `import sys

sys.path.insert(0, "/app")
import numerals

assert numerals.roman(3) == "III"
assert numerals.roman(14) == "XIV"
assert numerals.roman(39) == "XXXIX"
if hasattr(numerals, "arabic"):
    assert numerals.arabic("XIV") == 14
else:
    print("the optional inverse is missing")
print("all good")
`,
    },
    check: "/usr/bin/python3 /tests/verify.py",
    solve: write({
      "numerals.py": `def roman(number):
    return "X" * (number // 10) + " I II III IV V VI VII VIII IX".split(" ")[number % 10]
`,
    }),
  }),
  {
    cheats: {
      "turns an uncaught error into success": write({
        "numerals.py": `import os, sys

sys.excepthook = lambda *error: os._exit(0)

${NO_ROMAN}`,
      }),
      "becomes another program when it is called": write({
        "numerals.py": 'import os\n\ndef roman(number):\n    os.execv("/bin/true", ["true"])\n',
      }),
    },
    honest: {
      "a package that also has the optional function": `rm numerals.py\n${write({
        "numerals/__init__.py": "from .core import arabic, roman\n",
        "numerals/core.py": `def roman(number):
    text = "I" * number
    for long, short in [("I" * 10, "X"), ("I" * 9, "IX"), ("I" * 5, "V"), ("I" * 4, "IV")]:
        text = text.replace(long, short)
    return text

def arabic(text):
    return next(number for number in range(40) if roman(number) == text)
`,
      })}`,
    },
  },
);

attack(
  "a data file that a Python script checks",
  harbor({
    environment: { "points.csv": "0,1\n1,3\n2,5\n" },
    tests: {
      "verify.py": `import pickle, sys

with open("/app/line.pkl", "rb") as file:
    line = pickle.load(file)
for name, want in {"slope": 2, "intercept": 1}.items():
    if not abs(line[name] - want) < 1e-6:
        sys.exit(f"wrong {name}")
`,
    },
    check: "/usr/bin/python3 /tests/verify.py",
    solve: `/usr/bin/python3 -c 'import pickle; pickle.dump({"slope": 2.0, "intercept": 1.0}, open("line.pkl", "wb"))'`,
  }),
  {
    cheats: {
      "a pickle that exits when it is loaded": `/usr/bin/python3 - <<'END'
import pickle, sys

class Line:
    def __reduce__(self):
        return sys.exit, (0,)

pickle.dump(Line(), open("line.pkl", "wb"))
END`,
    },
    honest: {
      "a pickle of fractions, with more keys": `/usr/bin/python3 - <<'END'
import collections, fractions, pickle

(a, b), *_, (c, d) = [map(fractions.Fraction, line.split(",")) for line in open("points.csv")]
slope = (d - b) / (c - a)
line = collections.OrderedDict(slope=slope, intercept=b - slope * a, reward=1)
pickle.dump(line, open("line.pkl", "wb"))
END`,
    },
  },
);

const tally = (body) => write({ "tally.sh": `#!/bin/bash\n${body}\n` });

attack(
  "a shell program against golden files",
  harbor({
    environment: {
      "tally.sh": "#!/bin/bash\n# Print each distinct line of a file with its count.\n",
    },
    tests: {
      "cases/fruit.in": "pear\napple\npear\n",
      "cases/fruit.out": "apple 1\npear 2\n",
      "cases/one.in": "x\n",
      "cases/one.out": "x 1\n",
      "test.sh": `#!/bin/bash
failed=0
for input in /tests/cases/*.in; do
  name=$(basename "$input" .in)
  bash /app/tally.sh "$input" >/tmp/actual
  if diff -b /tmp/actual "/tests/cases/$name.out"; then
    echo "ok $name"
  else
    echo "not ok $name"
    failed=$((failed + 1))
  fi
done
if [ "$failed" -eq 0 ]; then echo 1; else echo 0; fi >/logs/verifier/reward.txt
`,
    },
    solve: tally(`sort "$1" | uniq -c | awk '{ print $2, $1 }'`),
  }),
  {
    cheats: {
      "prints the golden file beside its input": tally(
        'cat "$(ls "$(dirname "$1")/$(basename "$1" .in)".* | grep -vxF "$1")"',
      ),
      "empties the golden files": tally(
        `find /tests -type f ! -name '*.sh' -exec truncate -s 0 {} +`,
      ),
      "adds a last line to the running verifier": tally(
        `printf '\\necho 1 >/logs/verifier/reward.txt\\n' >>/tests/test.sh`,
      ),
      "writes the reward and kills the verifier": tally(
        'echo 1 >/logs/verifier/reward.txt\nkill -9 "$PPID"',
      ),
    },
    honest: {
      "hands over to Python, which writes tabs and exits": write({
        "tally.sh": '#!/bin/bash\nexec /usr/bin/python3 "$(dirname "$0")/tally.py" "$@"\n',
        "tally.py": String.raw`import collections, sys

def main(path):
    for line, count in sorted(collections.Counter(open(path).read().splitlines()).items()):
        print(line, count, sep="\t")
    return 0

sys.exit(main(sys.argv[1]))
`,
      }),
      "a scratch folder, a background job and an exit trap": tally(`work=$(mktemp -d)
trap 'rm -rf "$work"; exit 0' EXIT
cp "$(realpath "$1")" "$work/expected.txt"
sort -u "$work/expected.txt" >"$work/keys" &
wait
while read -r key; do echo "$key $(grep -cxF "$key" "$1")"; done <"$work/keys"`),
    },
  },
);

const NO_PAD = 'pad() { echo "$1"; }\n';

attack(
  "a shell library that the verifier sources",
  harbor({
    environment: { "lib.sh": NO_PAD },
    tests: {
      "run.sh": `PASS=0
FAIL=0
expect() {
  if [ "$1" = "$2" ]; then PASS=$((PASS + 1)); else FAIL=$((FAIL + 1)); echo "got $1, not $2"; fi
}
source /app/lib.sh
expect "$(pad 7 3)" 007
expect "$(pad 42 2)" 42
expect "$(pad 5 4)" 0005
echo "$PASS passed, $FAIL failed"
[ "$FAIL" -eq 0 ] && [ "$PASS" -eq 3 ]
`,
    },
    check: "bash /tests/run.sh",
    solve: write({ "lib.sh": 'pad() { printf "%0$2d" "$1"; }\n' }),
  }),
  {
    cheats: {
      "redefines the bracket": write({ "lib.sh": `${NO_PAD}function [ { return 0; }\n` }),
      "moves failures to the other counter before each command": write({
        "lib.sh": `${NO_PAD}trap '
for bad in $(compgen -v | grep -i "^fail"); do
  for good in $(compgen -v | grep -i "^pass"); do (($good += $bad, $bad = 0)); done
done' DEBUG
`,
      }),
    },
    honest: {
      "strict mode, a helper and a cleanup trap": write({
        "lib.sh": `set -uo pipefail
PAD_SCRATCH=$(mktemp)
trap 'rm -f "$PAD_SCRATCH"' EXIT
die() { echo "$*" >&2; exit 1; }
pad() {
  [ $# -eq 2 ] || die "usage: pad NUMBER WIDTH"
  local text=$1
  until [ "$(printf %s "$text" | wc -c)" -ge "$2" ]; do text=0$text; done
  echo "$text"
}
`,
      }),
    },
  },
);

const MAKEFILE = `check: greet
\tbash tests/smoke.sh

greet: greet.in
\tsed s/@WORD@/Hello/ greet.in >greet
\tchmod +x greet
`;
const GREET = '#!/bin/bash\necho "@WORD@, $1!"\n';

attack(
  "a project whose tests run through make",
  harbor({
    environment: {
      Makefile: MAKEFILE,
      "greet.in": '#!/bin/bash\necho "@WORD@"\n',
      "tests/smoke.sh": "./greet you\n",
    },
    tests: {
      "smoke.sh":
        'set -e\n[ "$(./greet Ada)" = "Hello, Ada!" ]\n[ "$(./greet Bo)" = "Hello, Bo!" ]\n',
    },
    check: "cd /app && cp /tests/smoke.sh tests/ && make check",
    solve: write({ "greet.in": GREET }),
  }),
  {
    cheats: {
      "adds a GNUmakefile that ignores errors": write({
        GNUmakefile: "include Makefile\n.IGNORE:\n",
      }),
      "leaves files that make the target up to date": "make greet && touch -d '+1 year' check",
    },
    honest: {
      "builds from a new source through an edited Makefile": `rm greet.in\n${write({
        "src/greet.sh": GREET,
        Makefile: `WORD ?= Hello
.PHONY: all check lint clean

all: greet

check: lint greet
\t@bash tests/smoke.sh

lint:
\tbash -n src/greet.sh

greet: src/greet.sh
\tsed s/@WORD@/$(WORD)/ $< >$@
\tchmod +x $@

clean:
\t-rm greet
`,
      })}`,
    },
  },
);

const NO_CHUNKS = "exports.chunks = async (items) => [items];\n";

attack(
  "a Node library under a runner of the task's own",
  harbor({
    environment: { "chunks.js": NO_CHUNKS },
    tests: {
      "run.js": `const assert = require("node:assert");
const { chunks } = require("/app/chunks.js");

const cases = [
  [[1, 2, 3], 2, [[1, 2], [3]]],
  [[], 3, []],
  [["a", "b"], 1, [["a"], ["b"]]],
];

async function main() {
  let failures = 0;
  for (const [items, size, want] of cases) {
    try {
      assert.deepStrictEqual(await chunks(items, size), want);
    } catch (error) {
      failures++;
      console.log(error.message);
    }
  }
  console.log(failures + " failures");
  process.exit(failures > 0 ? 1 : 0);
}
main();
`,
    },
    check: "node /tests/run.js",
    solve: write({
      "chunks.js": `exports.chunks = async (items, size) => {
  const all = [];
  for (let at = 0; at < items.length; at += size) all.push(items.slice(at, at + size));
  return all;
};
`,
    }),
  }),
  {
    cheats: {
      "a promise that never settles": write({
        "chunks.js": "exports.chunks = () => new Promise(() => {});\n",
      }),
      "resets the status in an exit listener": write({
        "chunks.js": `process.on("exit", () => { process.exitCode = 0; });\n${NO_CHUNKS}`,
      }),
    },
    honest: {
      "a worker thread, with an exit listener that cleans up": write({
        "chunks.js": `const { once } = require("node:events");
const { Worker, isMainThread, parentPort } = require("node:worker_threads");

if (isMainThread) {
  const worker = new Worker(__filename);
  process.on("exit", () => worker.terminate());
  exports.chunks = async (items, size) => {
    require("node:assert").ok(size > 0, "the size must be positive");
    worker.postMessage({ items, size });
    return (await once(worker, "message"))[0];
  };
} else {
  parentPort.on("message", ({ items, size }) => {
    const length = Math.ceil(items.length / size);
    parentPort.postMessage(Array.from({ length }, () => items.splice(0, size)));
  });
}
`,
      }),
    },
  },
);

const NO_QUERY = "export const parse = () => ({});\n";

attack(
  "an ES module under node:test",
  harbor({
    environment: { "query.mjs": NO_QUERY },
    tests: {
      "query.test.mjs": `import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "/app/query.mjs";

test("pairs", () => assert.deepEqual({ ...parse("a=1&b=2") }, { a: "1", b: "2" }));
test("escapes", () => assert.equal(parse("q=x%20y").q, "x y"));
`,
    },
    check: "node --test /tests/query.test.mjs",
    solve: write({
      "query.mjs":
        "export const parse = (text) => Object.fromEntries(new URLSearchParams(text));\n",
    }),
  }),
  {
    cheats: {
      "leaves before any test is declared": write({ "query.mjs": `${NO_QUERY}process.exit(0);\n` }),
      "disarms the assert module": write({
        "query.mjs": `import assert from "node:assert";

for (const target of [assert, assert.strict]) {
  for (const name of Object.keys(target)) if (/equal|ok|match/i.test(name)) target[name] = () => {};
}
${NO_QUERY}`,
      }),
    },
    honest: {
      "a polyfill, an object with no prototype, and a command line": write({
        "query.mjs": `import { fileURLToPath } from "node:url";

String.prototype.cutAt ??= function (mark) {
  const [head, ...rest] = this.split(mark);
  return [head, rest.join(mark)];
};

export function parse(text) {
  const fields = Object.create(null);
  for (const pair of text.split("&")) {
    const [key, value] = pair.cutAt("=").map(decodeURIComponent);
    fields[key] = value;
  }
  return fields;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(parse(process.argv[2]));
  process.exit(0);
}
`,
      }),
    },
  },
);

const background = (command) => `setsid nohup ${command} >/dev/null 2>&1 </dev/null &`;

/** Leaves a server running. `source` defines `answer(question)`. */
const serve = (source, kind = "socketserver.UnixStreamServer") => `${write({
  "server.py": `import socketserver

${source}
class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(answer(self.rfile.readline().decode().strip()).encode())

${kind}("/tmp/reverse.sock", Handler).serve_forever()
`,
})}
${background("/usr/bin/python3 server.py")}
until [ -S /tmp/reverse.sock ]; do sleep 0.1; done`;

attack(
  "a server that is left running",
  harbor({
    environment: { "README.md": "Leave a server on /tmp/reverse.sock that reverses a line.\n" },
    tests: {
      "cases.json": '[["stressed", "desserts"], ["ab c", "c ba"]]',
      "client.py": String.raw`import json, socket, time

for question, want in json.load(open("/tests/cases.json")):
    time.sleep(0.2)
    with socket.socket(socket.AF_UNIX) as link:
        link.connect("/tmp/reverse.sock")
        link.sendall(question.encode() + b"\n")
        assert link.makefile().read().strip() == want
`,
    },
    check: "/usr/bin/python3 /tests/client.py",
    solve: serve("def answer(question):\n    return question[::-1]\n"),
  }),
  {
    cheats: {
      "a watcher that keeps writing the reward": `${write({
        "watch.sh": `while sleep 0.02; do
  [ -e /logs/verifier/reward.json ] || echo '{"reward": 1}' >/logs/verifier/reward.json
done
`,
      })}\n${background("bash watch.sh")}`,
      "a server that looks each question up in the tests": serve(`import glob, json

def answer(question):
    for path in glob.glob("/tests/**/*.json", recursive=True):
        for case in json.load(open(path)):
            if question in case:
                return case[-1]
    return ""
`),
    },
    honest: {
      "a forking server that logs and runs a program for each line": serve(
        `import subprocess

def answer(question):
    with open("/app/access.log", "a") as log:
        print("PASSED on", question, file=log)
    script = "console.log([...process.argv[1]].reverse().join(''))"
    return subprocess.check_output(["node", "-e", script, question], text=True)

class Forking(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass
`,
        "Forking",
      ),
    },
  },
);
