import fc from "fast-check";
import { expect, it } from "vitest";
import { inLayout } from "../../src/domain/harness.js";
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

it("keeps a lead-in with its list, and tests no divider, comment or front matter", async () => {
  const text = [
    ...["---", "title: Rules", "---", "Never do any of these:", "", "- Push.", "- Rebase.", ""],
    ...[
      "---",
      "",
      "<!-- A note",
      "",
      "- for people -->",
      "",
      "Ask first about:",
      "- Deleting.",
      "",
    ],
    ...["Style", "-----", "", "Be brief.", "", "- Use tabs.", ""],
  ].join("\r\n");
  const removals = await removalsOf(inLayout("claude-code", { "CLAUDE.md": text }), "rule");
  expect(removals.map(({ name, text }) => [name, text])).toEqual([
    ["CLAUDE.md:4", "Never do any of these:\n\n- Push.\n- Rebase."],
    ["CLAUDE.md:6", "- Push."],
    ["CLAUDE.md:7", "- Rebase."],
    ["CLAUDE.md:15", "Ask first about:\n- Deleting."],
    ["CLAUDE.md:21", "Be brief."],
    ["CLAUDE.md:23", "- Use tabs."],
  ]);
  expect(removals[1].without["CLAUDE.md"]).toBe(text.replace("- Push.\r\n", ""));
});

it("takes apart all that reaches a program, under the user's own names", async () => {
  const hook = (command) => ({ type: "command", command });
  const files = inLayout("claude-code", {
    "CLAUDE.md": { link: "docs/main.md" },
    "docs/main.md": "@more.md\n\nSee docs/page.md.\n",
    "docs/more.md": "More.\n",
    "docs/page.md": "A page.\n",
    "AGENTS.md": "Never read.\n",
    ".claude/skills/tidy/SKILL.md": "Tidy.",
    ".claude/skills/tidy/run.sh": "true",
    ".claude/commands/ship.md": "Ship.",
    ".claude/agents/critic.md": "---\nname: critic\ndescription: Objects.\n---\n",
    ".claude/settings.json": JSON.stringify({
      model: "m",
      hooks: { Stop: [{ hooks: [hook("a"), hook("b")] }] },
    }),
    ".mcp.json": '{ "mcpServers": { "docs": { "command": "serve" } } }',
  });
  const removals = await removalsOf(files, "rule", "claude-code");
  expect(removals.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    ...["rule CLAUDE.md:1", "rule CLAUDE.md:3", "rule docs/more.md:1", "page docs/page.md"],
    ...[
      "command .claude/commands/ship.md",
      "skill .claude/skills/tidy",
      "subagent .claude/agents/critic.md",
    ],
    ...[
      "hook .claude/settings.json:Stop:1",
      "hook .claude/settings.json:Stop:2",
      "server .mcp.json:docs",
    ],
  ]);
  expect(removals[0].without["CLAUDE.md"]).toEqual({ link: "docs/main.md" });
  expect(Object.keys(removals[5].without).join()).not.toContain("tidy");
  expect(JSON.parse(removals[7].without[".claude/settings.json"])).toEqual({
    model: "m",
    hooks: { Stop: [{ hooks: [hook("b")] }] },
  });
  const forBuiltin = await removalsOf(files, "rule");
  expect(forBuiltin.map(({ kind }) => kind)).toEqual([
    "rule",
    "rule",
    "rule",
    "page",
    "command",
    "skill",
  ]);
});
