import fc from "fast-check";
import { expect, it } from "vitest";
import { applyChange, holdsChange } from "../../src/harness/merge.js";

const before = { "AGENTS.md": "Work.\n\n- Look.\n", "hooks.js": "const a = 1;\nconst b = 2;\n" };
const changed = (files) => ({ before, after: { ...before, ...files } });

it("keeps both of two rules added at one place, and a shared one once", () => {
  const ours = {
    ...before,
    "AGENTS.md": "Work.\n\n- Look.\n- Test.\n- Read.\n",
    "notes.md": "One.\n",
  };
  const change = changed({
    "AGENTS.md": "Work.\n\n- Look.\n- Read.\n- Tidy.\n",
    "notes.md": "Two.",
  });
  const merged = applyChange(ours, change);
  expect(merged).toMatchObject({
    "AGENTS.md": "Work.\n\n- Look.\n- Test.\n- Read.\n- Tidy.\n",
    "notes.md": "One.\nTwo.\n",
  });
  expect([holdsChange(ours, change), holdsChange(merged, change)]).toEqual([false, true]);
});

it.each([
  [
    "two rewrites of one line",
    { "hooks.js": "const a = 3;\nconst b = 2;\n" },
    { "hooks.js": "const a = 4;\nconst b = 2;\n" },
  ],
  ["two new tools of one name", { "tools/t.js": "one" }, { "tools/t.js": "two" }],
])("finds a conflict in %s", (_name, ours, theirs) => {
  expect(applyChange({ ...before, ...ours }, changed(theirs))).toBeUndefined();
});

it("deletes a file, unless the other side changed it", () => {
  const deletion = { before, after: { "AGENTS.md": before["AGENTS.md"] } };
  expect(applyChange({ ...before, "notes.md": "A." }, deletion)).not.toHaveProperty(["hooks.js"]);
  expect(applyChange({ ...before, "hooks.js": "const c = 1;\n" }, deletion)).toBeUndefined();
});

it("loses no line that either side inserted, and repeats none", () => {
  const places = fc.array(fc.nat(5), { maxLength: 6 });
  const base = ["a", "b", "c", "d", "e"];
  const withLines = (side, at) => {
    const lines = [...base];
    for (const [index, place] of at.entries()) lines.splice(place, 0, `${side} ${index}`);
    return { "AGENTS.md": `${lines.join("\n")}\n` };
  };
  const linesOf = (...harnesses) =>
    harnesses.flatMap((files) => files["AGENTS.md"].trim().split("\n"));
  fc.assert(
    fc.property(places, places, (first, second) => {
      const [ours, after] = [withLines("ours", first), withLines("theirs", second)];
      const merged = applyChange(ours, { before: withLines("", []), after });
      expect(linesOf(merged).sort()).toEqual([...new Set(linesOf(ours, after))].sort());
    }),
    { seed: 1, numRuns: 300 },
  );
});
