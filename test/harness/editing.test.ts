import { expect, it } from "vitest";
import { inLayout } from "../../src/domain/harness.js";
import { editObjection, pathMeant, written } from "../../src/harness/editing.js";

const hooks = (hook) => JSON.stringify({ model: "m", hooks: { Stop: [{ hooks: [hook] }] } });

it.each([
  ["claude-code", ".claude/settings.json", hooks({ type: "command", command: "true" }), undefined],
  ["claude-code", ".claude/settings.json", hooks({ type: "command" }), "expected a command"],
  ["claude-code", ".claude/settings.json", '{ "model": "other" }', '"model" must stay as it was'],
  ["claude-code", ".claude/settings.json", "{", "it cannot be read"],
  ["claude-code", ".claude/skills/a/SKILL.md", "No front matter.", "it must begin with"],
  ["codex", "AGENTS.md", "x".repeat(32_768), undefined],
  ["codex", "AGENTS.md", "é".repeat(16_385), "Codex cuts it at 32768 bytes"],
  ["codex", ".codex/config.toml", "project_doc_max_bytes = 99999", "must stay as it was"],
])("for %s, judges an edit to %s (case %#)", async (agent, path, text, objection) => {
  const before = inLayout(agent, {
    "AGENTS.md": "Work.",
    ".claude/settings.json": '{ "model": "m" }',
  });
  expect(await editObjection(before, { ...before, [path]: text }, agent)).toEqual(
    objection && expect.stringContaining(objection),
  );
});

it("holds Pawl's own layout to Codex's limit too", async () => {
  const after = { "AGENTS.md": "x".repeat(20_000), "notes.md": "y".repeat(20_000) };
  expect(await editObjection({ "AGENTS.md": "Work." }, after, "codex")).toContain("too long");
  expect(await editObjection({ "AGENTS.md": "Work." }, after, "builtin")).toBeUndefined();
});

it("takes Pawl's names for the agent's own files, and adds notes to the rules once", () => {
  const files = inLayout("claude-code", {
    "CLAUDE.md": "Work.\n",
    ".claude/skills": { link: "../shared" },
    "shared/a/SKILL.md": "A.",
  });
  const names = ["AGENTS.md", "notes.md", "skills/b/SKILL.md", "hooks.js", "docs/x.md"];
  expect(names.map((name) => pathMeant(files, name))).toEqual([
    ...["CLAUDE.md", "CLAUDE.md", "shared/b/SKILL.md", ".pawl/hooks.js", "docs/x.md"],
  ]);
  const once = written(files, "CLAUDE.md", "notes.md", "- One.\n");
  expect(
    written({ ...files, "CLAUDE.md": once }, "CLAUDE.md", "notes.md", "- One.\n- Two.\n"),
  ).toBe("Work.\n\n# Notes\n\n- One.\n\n- Two.\n");
});
