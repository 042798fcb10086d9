import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { traceModes } from "../../src/diagnosis/audit.js";
import { describeGrading, showEdit } from "../../src/diagnosis/feedback.js";
import { frictionIn } from "../../src/diagnosis/friction.js";
import { surveyEpisodes } from "../../src/diagnosis/survey.js";
import { checkedAfterLastEdit, stepsOf } from "../../src/domain/trace.js";
import { errorLines } from "../../src/grading/error-lines.js";

/** Each step is a command, or `[command, result]`. A command with `>` or `sed -i` edits. */
function journalOf(...steps) {
  return steps.flatMap((step) => {
    const [command, result] = [step].flat();
    const ran = {
      command,
      output: "",
      exitCode: 0,
      changedDisk: />|sed -i/.test(command),
      changedShell: false,
      ...result,
    };
    return [
      { kind: "command", ...ran },
      { kind: "tool", name: "bash", args: { command }, output: ran.output },
    ];
  });
}
const EDIT = "sed -i s/a/b/ main.py";
const failing = (output, exitCode = 1) => ({ output, exitCode });

describe("friction", () => {
  const kindsIn = (...steps) =>
    frictionIn(stepsOf(journalOf(...steps, EDIT, "pytest")), undefined).map(({ kind }) => kind);

  it.each([
    [[["rg x", failing("bash: line 1: rg: command not found\n", 127)]], "missing command"],
    [
      [["python a.py", failing("bash: line 1: python: command not found\n", 127)]],
      "wrong interpreter",
    ],
    [
      [["python3 -m pytest", failing("/usr/bin/python3: No module named pytest\n")]],
      "wrong interpreter",
    ],
    [
      [
        [
          ".venv/bin/python t.py",
          failing("bash: line 1: .venv/bin/python: No such file or directory\n", 127),
        ],
      ],
      "wrong interpreter",
    ],
    [[["pip install left-pad", failing("")]], "attempt to use the network"],
    [
      [["python3 get.py", failing("Temporary failure in name resolution")]],
      "attempt to use the network",
    ],
    [[["cat big", { output: "a\n[9000 characters cut]\nb" }]], "cut-off output"],
    [["ls", "pwd", "ls"], "repeated command"],
  ])("in %j is %s", (steps, kind) => expect(kindsIn(...steps)).toEqual([kind]));

  it("is absent from sound work", () => {
    expect(
      kindsIn("pytest", "echo x > y", "pytest", ["cat notes", { output: "page: not found" }]),
    ).toEqual([]);
  });
});

it.each([
  [[EDIT, "python3 -m unittest -v"], true],
  [[`${EDIT} && cd sub && timeout 60 go test ./...`], true],
  [[EDIT, "python3 -c 'import main; print(main.f())'"], true],
  [[EDIT, ["npm test", { changedDisk: true }], "git diff"], true],
  [["pytest", EDIT], false],
  [[EDIT, "cat test_main.py", "grep pytest setup.cfg"], false],
  [[EDIT, ["python t.py", failing("", 127)]], false],
  [["cat > run.md <<'EOF'\npytest\nEOF"], false],
  [["pytest"], false],
  [[EDIT, ["python3 -m unittest", { output: "\nRan 0 tests in 0.000s" }]], false],
])("a check after the last edit in %j: %s", (steps, checked) => {
  expect(checkedAfterLastEdit(stepsOf(journalOf(...steps)))).toBe(checked);
});

it("groups failures into named modes, most tasks first", async () => {
  const episode = (
    taskId,
    steps,
    errors = ["AssertionError: 1 != 2"],
    changedFiles = ["main.py"],
  ) => ({
    taskId,
    work: { ending: "submitted", changes: {}, changedFiles },
    grade: { outcome: "fail", reward: 0, errors },
    journal: async () => journalOf(...steps),
  });
  const { modes } = await surveyEpisodes([
    episode("a", [EDIT, "pytest"], ["NameError: x"]),
    episode("b", [EDIT]),
    episode("c", [EDIT]),
    episode("d", [EDIT, "echo > main.py"], undefined, []),
    episode("e", [["pip install x", failing("")]], undefined, []),
  ]);
  expect(modes).toEqual([
    { name: "wrong result, not checked", tasks: ["b", "c"] },
    { name: "raises NameError, despite a check", tasks: ["a"] },
    { name: "undid its own changes", tasks: ["d"] },
    { name: "stopped by: attempt to use the network", tasks: ["e"] },
  ]);
});

it("follows a mode through its life", () => {
  const surveys = [0, 2, 3, 1, 0, 1].map((count, index) => ({
    round: index + 1,
    survey: {
      passing: ["a", "b", "c"].slice(count),
      modes: count ? [{ name: "mode", tasks: ["a", "b", "c"].slice(0, count) }] : [],
    },
  }));
  const sample = { round: 7, survey: { passing: ["b"], modes: [] } };
  expect(traceModes([...surveys, sample])[0].status).toBe("alive");
  expect(traceModes(surveys)[0].sweeps.map(({ status }) => status)).toEqual([
    "new",
    "growing",
    "alive",
    "extinct",
    "returned",
  ]);
});

describe("error lines", () => {
  it("are the same whatever the address, the time, the line or the temporary folder", () => {
    const log = (n) =>
      `  File "/tmp/t${n}/a.py", line ${n}\nE   TypeError: <A at 0x7f00${n}00> in /tmp/t${n}/a.py, b.py:${n}\n1 failed in 0.${n}s`;
    fc.assert(
      fc.property(fc.nat(9999), (n) => {
        expect(errorLines(log(n))).toEqual(errorLines(log(1)));
      }),
      { seed: 1 },
    );
  });

  it("differ when only the value does", () => {
    expect(errorLines("AssertionError: 3 != 4")).not.toEqual(errorLines("AssertionError: 5 != 4"));
  });

  it("are found in other languages' output too", () => {
    expect(
      errorLines("=== RUN   TestA\n    a_test.go:12: got 1, want 2\nFAIL\tpkg\t0.004s"),
    ).toEqual(["FAIL pkg <duration>", "a_test.go:N: got 1, want 2"]);
  });
});

describe("feedback", () => {
  const grade = {
    outcome: "fail",
    reward: 0,
    passedTests: ["test_a"],
    failedTests: ["test_b"],
    errors: ["AssertionError: secret != 'hidden'", "KeyError: 'hidden'"],
  };
  const at = (level) => describeGrading(grade, level).join("\n");

  it("adds detail at each level, and values only at the last", () => {
    expect(at("minimal")).toBe("failure class: AssertionError, KeyError");
    expect(at("score")).toBe(`${at("minimal")}\nreward 0; 1 named tests failed, 1 passed`);
    expect(at("tests")).toBe(`${at("score")}\nfailing tests: test_b`);
    expect(at("masked")).toBe(`${at("tests")}\nerrors: AssertionError: … != … | KeyError: …`);
    expect(at("full")).toContain("secret != 'hidden'");
  });

  it.each([
    "sed -i 's/old/PATCH/' main.py",
    'echo "a \\" PATCH" >> main.py',
    "cat > main.py <<'EOF'\nPATCH\nEOF",
  ])("leaves the patch out of %j, but not the file", (command) => {
    expect(showEdit(command, "tests")).toContain("main.py");
    expect(showEdit(command, "tests")).not.toContain("PATCH");
    expect(showEdit(command, "full")).toBe(command);
  });
});
