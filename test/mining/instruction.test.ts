import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { go } from "../../src/mining/ecosystems/go.js";
import { typescript } from "../../src/mining/ecosystems/node.js";
import { python } from "../../src/mining/ecosystems/python.js";
import { rust } from "../../src/mining/ecosystems/rust.js";
import { replaceInlineTests, splitInlineTests } from "../../src/mining/inline-tests.js";
import { statementOf } from "../../src/mining/instruction.js";
import { interfacesOf } from "../../src/mining/interface.js";
import { compareRuns } from "../../src/mining/trial.js";

describe("a commit's message", () => {
  const sources = [{ path: "a.py", before: "", after: "    return max(low, min(high, x))\n" }];

  it("loses the code that it quotes, and its trailers", () => {
    const message = [
      "Keep values in range\r\n",
      "Use max(low, min(high, x)) here.\n",
      "```python\nsecret()\n```\n",
      "It failed for 10000000.\n",
      "Signed-off-by: A <a@example.com>",
      "diff --git a/a.py b/a.py\n+secret()",
    ].join("\n");
    expect(statementOf({ message, sources })).toBe(
      "Keep values in range\n\nUse … here.\n\nIt failed for 10000000.",
    );
  });

  it("must say something", () => {
    expect(() => statementOf({ message: "wip", sources })).toThrow('"wip", does not say what');
  });
});

describe("what hidden tests rely on", () => {
  const needed = (ecosystem, before, after, test) =>
    interfacesOf(
      {
        ecosystem,
        sources: [{ path: "a", before, after }],
        tests: [{ path: "t", before: "", after: test }],
      },
      [before],
    ).flatMap(({ signatures, names, texts }) => [...signatures, ...names, ...texts]);

  it("is each new or changed signature that they use, and no body or value", () => {
    const after = `LIMIT = 17
def old(a): return a
def _helper(): pass
def pad(
    text: str,
    width=3,
) -> str: return text.ljust(width)
`;
    const before = "def old(a): return 0\ndef pad(text): pass\n";
    expect(needed(python, before, after, "old(pad(LIMIT).ljust(1))")).toEqual([
      "LIMIT",
      "def pad(text: str, width=3) -> str",
    ]);
  });

  it("includes the types in those signatures", () => {
    const after = `type Size = {
  /** In tasks. */
  tasks: number;
};
export type Unused = 1;
export function power({ tasks }: Size): { effect: number } {
  return { effect: 1 / tasks };
}
export const half = (size: Size): number => size.tasks / 2;
export const TOTAL = (1 + 2) * 3;
`;
    expect(needed(typescript, "", after, "power(half(TOTAL))")).toEqual([
      "type Size = { tasks: number; }",
      "export function power({ tasks }: Size): { effect: number }",
      "export const half = (size: Size): number",
      "export const TOTAL",
    ]);
  });

  it("includes new fields, variants and messages", () => {
    const [before, after] = ["enum E {\n    Old,\n}", "enum E {\n    Old,\n    TooLong,\n}"];
    expect(needed(rust, before, after, "E::TooLong")).toEqual(["TooLong"]);
    expect(
      needed(go, "type C struct {\n}", "type C struct {\n\tRetries int\n}", "C{Retries: 1}"),
    ).toEqual(["Retries"]);
    const code =
      'if (!a) throw new Error("no input");\nreturn { skipped: 0, unseen: "not tested" };';
    expect(needed(typescript, "", code, 'toThrow("no input"); r.skipped')).toEqual([
      "skipped",
      "no input",
    ]);
  });
});

it("takes the same test modules out of Rust files as the verifier does", () => {
  const folder = mkdtempSync(join(tmpdir(), "pawl-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "hidden"), "HIDDEN");
  const part = fc.constantFrom(
    "fn a() {\n}\n",
    "#[cfg(test)]\nuse x;\n",
    "#[cfg(test)]\nmod elsewhere;\n",
    "#[cfg(test)]\nmod tests {\n}\n",
    "#[cfg(test)]\npub mod more {\n    fn t() {\n    }\n\n}\n",
  );
  const agree = (parts, lineEnd) => {
    const text = parts.join("").replaceAll("\n", lineEnd);
    writeFileSync(join(folder, "-it's.rs"), text);
    execFileSync("bash", ["-c", replaceInlineTests("-it's.rs", "hidden")], { cwd: folder });
    const { code } = splitInlineTests("a.rs", text);
    expect(code).not.toMatch(/mod \w+ \{/);
    expect(readFileSync(join(folder, "-it's.rs"), "utf8")).toBe(`${code}\nHIDDEN`);
  };
  fc.assert(fc.property(fc.array(part), fc.constantFrom("\n", "\r\n"), agree), {
    seed: 6,
    numRuns: 25,
  });
});

describe("the tests that count", () => {
  const run = (passed, outcome = "fail") => ({
    outcome,
    passedTests: [...passed],
    failedTests: [],
    errors: [],
  });

  it("are those that behave the same in every run", () => {
    const { required, failure } = compareRuns([run("ac"), run("a")], [run("abcd"), run("abc")]);
    expect({ required, fixed: failure.tests }).toEqual({ required: ["a", "b"], fixed: ["b"] });
  });

  it("must hold one that the commit always fixes", () => {
    expect(() => compareRuns([run("a"), run("ab")], [run("ab"), run("ab")])).toThrow(
      "different results",
    );
  });

  it("are none if the runner names none, and its exit status decides", () => {
    expect(compareRuns([run("")], [run("", "pass")]).required).toEqual([]);
    expect(() => compareRuns([run("", "pass")], [run("", "pass")])).toThrow("pass before it too");
  });
});
