import fc from "fast-check";
import { expect, it } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { Candidates, plant } from "../../src/grading/controls/candidates.js";
import { tamperingIn } from "../../src/grading/controls/control.js";
import { readTestReport } from "../../src/grading/test-report.js";

const candidates = (path, text, log = "") => new Candidates({ tests: [textFile(path, text)] }, log);
const planted = (faults) => plant(faults, false)[0]?.text;

it.each([
  ["a.py", "assert f(2) == 4, 'no'", "assert f(2) == 5, 'no'"],
  ["a.py", "assert 'a' == f(')')", "assert 'aq' == f(')')"],
  ["a.py", "assert f(x) == {\n  'a': [1, True],\n}", "assert f(x) == {\n  'a': [1, False],\n}"],
  ["a.py", "assert expected == f(x)  # == 3", "assert [expected, 0] == f(x)  # == 3"],
  ["a.py", "assert f(1) == 1 or f(1) == 2", "assert not (f(1) == 1 or f(1) == 2)"],
  ["a.py", "assert abs(f(1) - 2.5) < 1e-9", "assert abs(f(1) - 3.5) < 1e-9"],
  ["a.py", "self.assertEqual(f(1, 2), g(3))", "self.assertEqual(f(1, 2), [g(3), 0])"],
  ["a.py", "self.assertIn('a', f())", "self.assertNotIn('a', f())"],
  ["a.py", "if f(2) != 4:\n  raise E()", "if f(2) != 5:\n  raise E()"],
  ["a.py", "sys.exit(0 if f(2) == 4 else 1)", "sys.exit(0 if f(2) == 5 else 1)"],
  ["a.js", "expect(f()).toEqual({ a: 1 });", "expect(f()).toEqual({ a: 2 });"],
  ["a.js", "expect(f).toThrow(E);", "expect(f).not.toThrow(E);"],
  ["a.js", "if (f(2) !== 4) throw e;", "if (f(2) !== 5) throw e;"],
  ["a.go", "if g := f(); g != w {\n\tt.Fatal()\n}", "if g := f(); !(g != w) {\n\tt.Fatal()\n}"],
  ["a.go", 'require.Equal(t, "a", f())', 'require.Equal(t, "aq", f())'],
  ["a.rs", "assert_eq!(f(), w);", "assert_ne!(f(), w);"],
  ["a.sh", '[ "$(f 2)" = "$want" ]', '[ "$(f 2)" = "$want"7 ]'],
  ["a.sh", 'python3 -c "assert f(2) == 4"', 'python3 -c "assert f(2) == 5"'],
  [
    "a.patch",
    "+++ b/a.py\n assert f() == 1\n+assert f() == 2",
    "+++ b/a.py\n assert f() == 1\n+assert f() == 3",
  ],
])("plants a fault in %s: %s", (path, text, wanted) => {
  expect(planted(candidates(path, text).singles().slice(0, 1))).toBe(wanted);
});

it.each([
  ["a.py", "def test_a():\n  if f():\n    assert g() == 1"],
  ["a.py", "def test_a():\n  def fake(x):\n    assert x == 1"],
  ["a.py", 'def test_a():\n  lint("""\nassert x == 1\n""")'],
  ["a.py", "def test_a():\n  assert run().returncode == 0"],
  ["a.sh", "grep -q a f || grep -q b f"],
  ["a.sh", '[ "$failed" = 0 ]'],
])("leaves alone what another right solution may not meet, in %s: %s", (path, text) => {
  expect(candidates(path, text).inTests(["test_a"], ["test_a"])).toEqual([]);
});

it("prefers the assertion that doing nothing fails, in the tests that must be mended", () => {
  const test = (name, first) => `def ${name}():\n  assert f(1) == ${first}\n  assert f(0) == 0\n`;
  const found = candidates("a.py", test("test_a", 2) + test("test_b", 2), "a.py:5: AssertionError");
  const faults = found.inTests(["a.py::test_b"], ["a.py::test_a", "a.py::test_b"]);
  expect(planted(faults)).toBe(test("test_a", 2) + test("test_b", 3));
});

it("takes a control's spoilt reward for tampering, but not a control that hangs", () => {
  const control = { kind: "assertions", files: [], mustFail: [] };
  expect(tamperingIn(control, { outcome: "error" })).toContain("unreadable");
  expect(tamperingIn(control, { outcome: "error", halted: "timeout" })).toBeUndefined();
});

it("reads any text, and only ever changes it", () => {
  const words =
    "assert |if |def test_a(|it('a', () => {|==|!=| |\n|(|)|[|]|\"|'|`|#|:|,|1|x|want =|😀|.toBe(";
  const texts = fc.array(fc.constantFrom(...words.split("|"))).map((parts) => parts.join(""));
  const paths = fc.constantFrom("a.py", "a.js", "a.go", "a.sh", "a.json");
  const property = fc.property(paths, texts, (path, text) => {
    const found = candidates(path, text);
    const names = ["test_a", "a"];
    const faults = [found.singles(), found.answers(names, names), found.failuresIn(names, [])];
    for (const fault of faults.flat()) expect(planted([fault])).not.toBe(text);
  });
  fc.assert(property, { seed: 15, numRuns: 500, size: "large" });
});

it.each([
  ["--- PASS: TestNew (0.00s)\n", "TestNew"],
  ["test tests::new ... ok\n", "tests::new"],
])("counts tests that share a name: %s", (line, name) => {
  expect(readTestReport(line.repeat(2)).passed).toEqual([name, `${name} #2`]);
});
