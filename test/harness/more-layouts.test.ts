import { readFileSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { init } from "../../src/client/init.js";
import { layoutOf } from "../../src/domain/harness.js";
import { PROGRAMS } from "../../src/executors/index.js";
import { folderOf } from "../../src/harness/links.js";
import { createProject } from "../support/project.js";
import { read, skill } from "./reading.js";

const project = createProject();
afterAll(() => project.dispose());
let count = 0;
const folderWith = (files) => project.write(`case-${count++}`, files);
const named = (name) => skill(`name: ${name}\ndescription: Helps.`);
const listed = (rules) => rules.map(({ path, globs }) => [path, ...(globs ?? [])].join(" "));
const objection = (agent, before, after) =>
  PROGRAMS[agent].layout.objection(folderOf(before), folderOf(after));

describe("OpenCode's layout", () => {
  it("reads one rule file for each folder, and what its settings list", async () => {
    const { rules, arrives, why } = await read(
      folderWith({
        "AGENTS.md": "@docs/named.md",
        "CLAUDE.md": "Claude's.",
        "opencode.jsonc":
          '{ // Ours.\n"instructions": ["./docs/a.md", "rules/*.{md,txt}", "src/*.py"], }',
        ".opencode/opencode.json": '{ "instructions": ["last.md"] }',
        ...Object.fromEntries(
          [
            "docs/named.md",
            "docs/a.md",
            "rules/b.txt",
            "rules/a.md",
            "rules/deep/c.md",
            "last.md",
            "src/a.py",
            "api/AGENTS.md",
            "api/CLAUDE.md",
            "web/CONTEXT.md",
          ].map((path) => [path, "Text."]),
        ),
      }),
      "opencode",
    );
    expect(listed(rules)).toEqual([
      ...["AGENTS.md", "docs/a.md", "rules/a.md", "rules/b.txt", "last.md"],
      ...["api/AGENTS.md /api/", "web/CONTEXT.md /web/"],
    ]);
    expect(arrives).toMatchObject({ "docs/named.md": "on-demand", "api/CLAUDE.md": "never" });
    expect(why["CLAUDE.md"]).toBe("OpenCode reads AGENTS.md instead");
    expect(why["src/a.py"]).toContain("each task keeps its own version");
  });

  it("offers skills and subagents, runs plugins, and leaves commands to people", async () => {
    const { skills, arrives, files } = await read(
      folderWith({
        "opencode.json":
          '{ "skills": { "paths": ["extra"] }, "mcp": { "s": { "command": ["s"] } } }',
        ".agents/skills/deep/er/SKILL.md": named("a"),
        ".claude/skills/b/SKILL.md": named("b"),
        ".opencode/skill/c/SKILL.md": named("c"),
        "extra/d/SKILL.md": named("d"),
        ".opencode/skills/bare/SKILL.md": skill("description: Has no name."),
        ".opencode/agents/critic.md": skill("mode: subagent"),
        ".opencode/agents/other.md": skill("mode: primary"),
        ".opencode/commands/ship.md": "Ship.",
        ".opencode/plugins/guard.ts": "export {};",
        ".claude/rules/all.md": "Claude's.",
      }),
      "opencode",
    );
    expect(skills.map(({ name }) => name)).toEqual(["a", "b", "c", "d"]);
    expect(arrives).toMatchObject({
      ".opencode/skills/bare/SKILL.md": "never",
      ".opencode/agents/critic.md": "on-demand",
      ".opencode/agents/other.md": "never",
      ".opencode/commands/ship.md": "never",
      ".opencode/plugins/guard.ts": "start",
      ".claude/rules/all.md": "never",
    });
    const parts = PROGRAMS.opencode.layout.settingsIn(folderOf(files));
    expect(parts.map(({ name }) => name)).toEqual([
      ".opencode/plugins/guard.ts",
      "opencode.json:s",
    ]);
  });

  it("objects to a change of model, and to a subagent that would keep it from starting", () => {
    expect(
      objection("opencode", {}, { "opencode.json": '{ "instructions": ["a.md"] }' }),
    ).toBeUndefined();
    expect(objection("opencode", {}, { "opencode.json": '{ "model": "a/b" }' })).toContain(
      '"model"',
    );
    expect(
      objection("opencode", {}, { ".opencode/agents/a.md": skill("tools: Read, Grep") }),
    ).toContain("`tools:`");
  });
});

describe("Gemini CLI's layout", () => {
  it("follows imports five deep, but not in code or before a comma", async () => {
    const { rules, why } = await read(
      folderWith({
        "GEMINI.md": "@docs/n1.md\n`see @docs/no.md` and @docs/no.md, or me@docs/no.md",
        ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`docs/n${n}.md`, `@n${n + 1}.md`])),
        "docs/no.md": "No.",
        "api/GEMINI.md": "Api.",
        "AGENTS.md": "Others'.",
      }),
      "gemini-cli",
    );
    expect(listed(rules)).toEqual([
      "GEMINI.md",
      ...[1, 2, 3, 4, 5].map((n) => `docs/n${n}.md`),
      "api/GEMINI.md /api/",
    ]);
    expect(why["AGENTS.md"]).toContain("context.fileName");
  });

  it("follows its settings, and skips what the program skips", async () => {
    const { rules, skills, arrives } = await read(
      folderWith({
        ".gemini/settings.json":
          '{ // Ours.\n"context": { "fileName": "TEAM.md" }, "skills": { "disabled": ["off"] } }',
        "TEAM.md": "Team.",
        "GEMINI.md": "Gemini.",
        "api/TEAM.md": "Api.",
        ".agents/skills/a/SKILL.md": named("a"),
        ".gemini/skills/a/SKILL.md": named("a"),
        ".gemini/skills/off/SKILL.md": named("off"),
        ".gemini/skills/too/deep/SKILL.md": named("deep"),
        ".gemini/agents/critic.md": named("critic"),
        ".gemini/agents/red.md": named("red\ncolor: red"),
        ".gemini/commands/ship.toml": 'prompt = "Ship."',
      }),
      "gemini-cli",
    );
    expect(listed(rules)).toEqual(["GEMINI.md", "TEAM.md", "api/TEAM.md /api/"]);
    expect(skills.map(({ path }) => path)).toEqual([".agents/skills/a/SKILL.md"]);
    expect(arrives).toMatchObject({
      ".gemini/agents/critic.md": "on-demand",
      ".gemini/agents/red.md": "never",
      ".gemini/commands/ship.toml": "never",
    });
  });

  it("objects to a change of model", () => {
    const after = { ".gemini/settings.json": '{ "model": { "name": "other" } }' };
    expect(objection("gemini-cli", {}, after)).toContain('"model"');
  });
});

it.each([
  [["GEMINI.md"], "builtin", "gemini-cli"],
  [["opencode.json"], "builtin", "opencode"],
  [["CLAUDE.md", "GEMINI.md", "opencode.json"], "builtin", "claude-code"],
  [["AGENTS.md", ".agents/a.md", "opencode.json"], "builtin", "codex"],
  [["AGENTS.md", "GEMINI.md", "opencode.json"], "builtin", "pawl"],
  [["notes.md", "GEMINI.md"], "builtin", "pawl"],
  [["notes.md", "GEMINI.md"], "codex", "pawl"],
  [["notes.md", "GEMINI.md"], "gemini-cli", "gemini-cli"],
])("takes %j, for %s, to be in the layout of %s", async (paths, agent, layout) => {
  const { files } = await read(
    folderWith(Object.fromEntries(paths.map((path) => [path, "{}"]))),
    agent,
  );
  expect(layoutOf(files)).toBe(layout);
});

it.each([
  [undefined, "layout: codex"],
  ["opencode", "layout: opencode\nexecutor:\n  agent: opencode\n  model: openai-compatible/"],
  ["gemini-cli", "layout: gemini-cli\nexecutor:\n  agent: gemini-cli\n  model: google/"],
])("configures a repository with several agents' files for %s", async (agent, expected) => {
  const folder = folderWith({ "AGENTS.md": "Work.", "GEMINI.md": "Work.", "opencode.json": "{}" });
  const { created } = await init(`${folder}/pawl.yaml`, { agent }, {});
  expect(readFileSync(created[0], "utf8")).toContain(expected);
});
