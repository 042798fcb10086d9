import fc from "fast-check";
import { expect, it } from "vitest";
import { removalsOf } from "../../src/harness/parts.js";

const PROMPT = `You are careful,
and quick.

## Testing
- Run the tests:

  \`\`\`sh
  make test

  # not a heading
  \`\`\`
  - even slow ones
1. Then submit.

## Empty
`;

const textsOf = async (grain) =>
  (await removalsOf({ "AGENTS.md": PROMPT }, grain)).map(({ name, text }) => [
    name,
    text.split("\n").length,
  ]);

it("divides prose into rules, each with its code and its sub-items, or into sections", async () => {
  expect(await textsOf("rule")).toEqual([
    ["AGENTS.md:1", 2],
    ["AGENTS.md:5", 8],
    ["AGENTS.md:13", 1],
  ]);
  expect(await textsOf("section")).toEqual([
    ["AGENTS.md:1", 2],
    ["AGENTS.md:4", 10],
  ]);
});

it("takes hooks out together where they share one export", async () => {
  const source = "const turnEnd = () => {}, afterTool = () => {};\nexport { turnEnd, afterTool };";
  const removals = await removalsOf({ "AGENTS.md": "Work.", "hooks.js": source }, "rule");
  expect(removals).toMatchObject([{ name: "hooks.js", without: { "AGENTS.md": "Work." } }]);
});

it("puts each line that is no heading in exactly one rule", async () => {
  const kinds = fc.array(fc.constantFrom("- item", "text", "  indented", "", "# heading"), {
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(kinds, async (drawn) => {
      const lines = drawn.map((line, index) => line && `${line} ${index}.`);
      const removals = await removalsOf(
        { "AGENTS.md": lines.join("\n"), "notes.md": "# Kept" },
        "rule",
      );
      for (const line of lines.filter((text) => /^[^#]/.test(text))) {
        const lacking = removals.filter(
          ({ without }) => !without["AGENTS.md"].split("\n").includes(line),
        );
        expect(lacking).toHaveLength(1);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
