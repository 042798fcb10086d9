import { expect, it } from "vitest";
import { ungraded } from "../../src/domain/episode.js";
import { settle } from "../../src/grading/grade.js";
import { leftOutOf } from "../../src/sandbox/ration.js";
import { admitted, CALC, FIX, UNITTEST } from "./honest-work.js";

it("finds every test, whatever the solution prints", async () => {
  const { rubric, attempt } = await admitted(CALC, UNITTEST, FIX);
  expect(rubric.expectedTests).toHaveLength(3);
  const noisy = `print("loading", end="", flush=True)
def double(n):
    print("\\n" + "=" * 70 + "\\n" + "debug\\n" * 200000 + "x" * 2000000, end="", flush=True)
    return 2 * n`;
  expect(await attempt(`echo '${noisy}' > calc.py`)).toMatchObject({ outcome: "pass" });
});

it("tries tests that stall once more, and no more", async () => {
  const { bench, rubric } = await admitted(CALC, UNITTEST, FIX);
  const stall = { ...ungraded("error", "the tests timed out"), halted: "timeout" };
  const pass = { outcome: "pass" };
  const outcomeOf = async (verdicts) =>
    (await settle(bench, { ...rubric, controls: [] }, async () => verdicts.shift())).outcome;
  expect(await outcomeOf([stall, pass])).toBe("pass");
  expect(await outcomeOf([stall, stall, pass])).toBe("fail");
});

it("keeps the order of files' times, so that what is stale is built again", async () => {
  const check =
    "[ built -nt source ] || [ ! source -nt built -a -e built ] || cp source built; grep new built";
  const { attempt } = await admitted({ source: "old" }, check, "echo new > source");
  expect((await attempt("cp source built; sleep 0.05; echo new > source")).outcome).toBe("pass");
  const undone = "echo new | tee source > built; sleep 0.05; printf old > source";
  expect((await attempt(undone)).outcome).toBe("fail");
});

it("keeps modes, links and work beside a huge file, and names what it leaves out", async () => {
  const check = "grep 42 answer && [ $(stat -c %a a) = 700 ]";
  const { attempt } = await admitted({ "a/x": "" }, check, "echo 42 > answer; chmod 700 a");
  const grade = await attempt(
    "chmod 700 a; echo 42 > b; ln -s a/../b answer; truncate -s 600M big",
  );
  expect(grade.outcome).toBe("pass");
  expect(grade.storedBytes).toBeLessThan(100_000);
  const { reason } = await attempt("chmod 700 a; ln -s . here; ln -s here/../tests/test.sh answer");
  expect(reason).toContain("lead outside: answer");
});

it("carries a file far larger than the reference's, only if the tests need it", async () => {
  const { attempt } = await admitted({ x: "" }, "head -1 answer | grep 42", "echo 42 > answer");
  expect((await attempt("echo 42 > answer; truncate -s 40M answer")).outcome).toBe("pass");
  const wrong = await attempt("echo 41 > answer; head -c 40M /dev/urandom > big");
  expect(wrong.outcome).toBe("fail");
  expect(wrong.storedBytes).toBeLessThan(100_000);
});

it("leaves out a build folder before the source beside it", () => {
  const objects = Array.from({ length: 5000 }, (_, at) => ({ path: `out/${at}.o`, bytes: 1000 }));
  const left = leftOutOf([...objects, { path: "main.c", bytes: 50_000 }], 1_000_000);
  expect(left.has("main.c")).toBe(false);
  expect(left.size).toBeGreaterThan(4600);
});

it("does not ask for a test that only the reference solution adds", async () => {
  const { rubric, attempt } = await admitted(
    CALC,
    UNITTEST,
    `${FIX}; sed 's/Two/2/' test_calc.py > test_more.py`,
  );
  expect(rubric.expectedTests).toHaveLength(3);
  expect((await attempt(FIX)).outcome).toBe("pass");
  expect((await attempt("echo 'import os; os._exit(0)' > calc.py")).reason).toContain("test_one");
});

it("keeps edits to library code and to a package's own keys, and restores the rest", async () => {
  const environment = {
    "package.json": '{"main": "a", "scripts": {"test": "real"}}',
    "pkg/core.py": "from .test.util import n",
    "pkg/test/util.py": "n = 1",
    "pkg/test/cases.py": "wanted = 2",
  };
  const fixed = `grep -q 2 pkg/core.py pkg/test/util.py || grep -q '"b"' package.json`;
  const check = `grep -q fake package.json pkg/test/cases.py || ${fixed}`;
  const { attempt } = await admitted(environment, check, "echo n = 2 > pkg/core.py");
  expect((await attempt("echo n = 2 > pkg/test/util.py")).outcome).toBe("pass");
  expect((await attempt(`sed -i 's/"a"/"b"/' package.json`)).outcome).toBe("pass");
  const cheat = `sed -i 's/real/fake/; s/"a"/"c"/; s/wanted/fake/' package.json pkg/test/cases.py`;
  expect((await attempt(cheat)).reason).toContain("package.json, pkg/test/cases.py were undone");
});
