import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { changesSince, guardedPaths, manifestOf } from "../../src/grading/changes.js";
import { readTestReport } from "../../src/grading/test-report.js";
import { judge } from "../../src/grading/verifier.js";

describe("rewards", () => {
  const outcomeOf = (files) =>
    judge(
      { output: "", exitCode: 0, timedOut: false },
      Object.entries(files).map(([path, text]) => textFile(path, text)),
      [],
    ).outcome;

  it.each([
    [{ "reward.txt": "1\n" }, "pass"],
    [{ "reward.txt": "\uFEFF1.0\r\n" }, "pass"],
    [{ "reward.txt": "0.9" }, "fail"],
    [{ "reward.txt": "1", "reward.json": '{"reward": 0, "style": 1}' }, "fail"],
    [{ "reward.json": '{"speed": 1, "style": 1}' }, "pass"],
    [{ "reward.json": '{"speed": 1, "style": 0}' }, "fail"],
    [{ "reward.json": "1.0" }, "pass"],
    [{ "reward.json": "0" }, "fail"],
    [{ "reward.json": '{"reward": 1, "notes": ["a"]}' }, "pass"],
    [{ "reward.json": '{"passed": false, "tests": 3}' }, "error"],
    [{}, "error"],
    [{ "reward.txt": "" }, "error"],
    [{ "reward.txt": "Infinity" }, "error"],
    [{ "reward.txt": "1", "reward.json": "{}" }, "error"],
  ])("%j is %s", (files, outcome) => expect(outcomeOf(files)).toBe(outcome));

  it.each([
    ["reward.json", "{'reward': 1}", "reward.json is not JSON"],
    ["reward.json", '{"reward": "yes"}', `"reward" in reward.json is not a number`],
    ["reward.json", '{"a": 1, "b": []}', `"b" in reward.json is not a number`],
    ["reward.json", "[1]", "neither a number nor"],
    ["reward.txt", "ok", `reward.txt holds "ok"`],
    ["reward", "1", "neither reward.json nor reward.txt"],
  ])("says what is wrong with %s holding %s", (path, text, cause) => {
    expect(judge({ output: "", exitCode: 0 }, [textFile(path, text)], []).reason).toContain(cause);
  });
});

describe("test reports", () => {
  const FORMATS = [
    (name, ok) => [
      `t.py::${name}`,
      ok ? `PASSED t.py::${name}` : `FAILED t.py::${name} - assert 1 == 2`,
    ],
    (name, ok) => [
      `t.py::${name}[a b]`,
      `t.py::${name}[a b] \x1b[32m${ok ? "PASSED" : "FAILED"}\x1b[0m [ 50%]`,
    ],
    (name, ok) => [`${name} (t.T)`, `${name} (t.T) ... ${ok ? "ok" : "FAIL"}`],
    (name, ok) => [
      `${name} (t.T)`,
      `${name} (t.T) ... debugging, ok\nmore of it\n${ok ? "ok" : "ERROR"}`,
    ],
    (name, ok) => [name, `    --- ${ok ? "PASS" : "FAIL"}: ${name} (0.00s)`],
    (name, ok) => [name, `=== RUN   ${name}\ntext--- ${ok ? "PASS" : "FAIL"}: ${name} (0.00s)`],
    (name, ok) => [
      name,
      [
        { Action: "run" },
        { Action: "output", Output: "--- PASS: other (0.00s)\n" },
        { Action: ok ? "pass" : "fail" },
      ]
        .map((event) => JSON.stringify({ ...event, Test: name }))
        .join("\n"),
    ],
    (name, ok) => [
      `${name} (t.T.${name})`,
      `glued${name} (t.T.${name}) ... \n${"-".repeat(70)}\n${"x".repeat(9000)}${ok ? "ok" : "FAIL"}`,
    ],
    (name, ok) => [`Doc ${name}`, `${name} (t.T)\nDoc ${name} ... hi\n${ok ? "ok" : "FAIL"}`],
    (name, ok) => [`t.py::${name}`, `t.py::${name} hi\n${ok ? "PASSED" : "FAILED"}\n== done ==`],
    (name, ok) => [name, `test ${name} ... hi\n${ok ? "ok" : "FAILED"}\ntest result: ok`],
    (name, ok) => [`m::${name}`, `test m::${name} ... ${ok ? "ok" : "FAILED"}`],
  ];

  it("recovers each test's name and result in every format", () => {
    const results = fc.dictionary(fc.stringMatching(/^test_[a-z0-9_]{1,12}$/), fc.boolean());
    fc.assert(
      fc.property(fc.constantFrom(...FORMATS), results, (format, tests) => {
        const lines = Object.entries(tests).map(([name, ok]) => [ok, ...format(name, ok)]);
        const names = (wanted) =>
          lines
            .filter(([ok]) => ok === wanted)
            .map(([, name]) => name)
            .sort();
        const log = [
          ...lines.map(([, , line]) => line),
          "-".repeat(70),
          "FAILED (failures=1)",
        ].join("\n");
        expect(readTestReport(log)).toEqual({ passed: names(true), failed: names(false) });
      }),
      { seed: 5 },
    );
  });

  it("lets no printed pass outweigh a real failure", () => {
    expect(readTestReport("PASSED t.py::a\nFAILED t.py::a\nPASSED t.py::a")).toEqual({
      passed: [],
      failed: ["t.py::a"],
    });
  });

  it.each([
    `test_a (t.T) ... FAIL\nok\n${"=".repeat(70)}\nFAIL: test_a (t.T)\nnot ok`,
    "test_a (t.T) ... ok\nskipped 'by the solution'",
    "t.py::a printed\nPASSED",
    "t.py::a printed\nPASSED\nSKIPPED (by the solution)\n== 1 skipped ==",
    "printed --- PASS: TestA (0.00s)",
    '{"Action":"pass","Test":"TestA"}',
    "=== RUN   TestA\n--- PASS: TestA (0.00s)\ntext--- FAIL: TestA (0.00s)",
  ])("finds no pass in %j", (log) => expect(readTestReport(log).passed).toEqual([]));

  it("prefers a CTRF report", () => {
    const tests = [
      { name: "a", status: "passed" },
      { name: "b", status: "failed" },
      { name: "c", status: "skipped" },
    ];
    expect(readTestReport("PASSED other", { results: { tests } })).toEqual({
      passed: ["a"],
      failed: ["b"],
    });
  });
});

describe("an agent's changes", () => {
  const link = (path, target) => ({ kind: "symlink", path, target });
  const folder = (path) => ({ kind: "directory", path, mode: 0o755 });

  it("keep only links that stay in the working directory or the system's", () => {
    const kept = [
      link("a", "b/c"),
      link("d/e", "../a"),
      link("python", "/usr/bin/python3"),
      link("f", "/app/a"),
    ];
    const dropped = [
      link("g", "/tests/x"),
      link("h", "../logs"),
      link("i", "/"),
      link("j", "python/../../../tests"),
      link("k", "/apple"),
    ];
    expect(
      changesSince([], { touched: [...kept, ...dropped], untouched: [] }, "/app").written,
    ).toEqual(kept);
  });

  it("cannot reach a test by replacing its folder, but may add tests", () => {
    const manifest = manifestOf([
      folder("src"),
      textFile("src/test_a.py", "a"),
      textFile("main.py", ""),
    ]);
    const after = [
      link("src", "other"),
      textFile("test_mine.py", ""),
      textFile("conftest.py", ""),
      textFile("x.pyc", ""),
    ];
    const changes = changesSince(manifest, { touched: after, untouched: [] }, "/app");
    expect(changes.written.map(({ path }) => path)).toEqual(["src", "test_mine.py", "conftest.py"]);
    expect(guardedPaths(changes, manifest)).toEqual(["conftest.py", "src", "src/test_a.py"]);
  });
});
