import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { inLayout, layoutOf, pathsOf } from "../../src/domain/harness.js";
import { differenceTo } from "../../src/harness/difference.js";
import { findGiveaways } from "../../src/harness/giveaways.js";
import { loadHarness } from "../../src/harness/load.js";
import { withSecrets } from "../../src/harness/secrets.js";
import { createProject } from "../support/project.js";
import { link, read, skill } from "./reading.js";

const project = createProject();
afterAll(() => project.dispose());
let count = 0;
const folderWith = (files, links = {}) => link(project.write(`case-${count++}`, files), links);

describe("Claude Code's layout", () => {
  it("follows imports four deep, but not in code, comments or addresses", async () => {
    const { rules, arrives } = await read(
      folderWith({
        "CLAUDE.md":
          "Read @docs/1.md, `@docs/no.md` me@docs/no.md\n\n<!-- @docs/no.md -->\n\n```\n@docs/no.md\n```",
        ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `@${n + 1}.md`])),
        "CLAUDE.local.md": "Mine.",
        ".claude/CLAUDE.md": "Ours.",
        ".claude/rules/all.md": "All.",
        ".claude/rules/web.md": skill("paths: src/**/*.{ts,tsx}, web/**"),
        "api/CLAUDE.md": "Api.",
        "AGENTS.md": "Others'.",
      }),
      "claude-code",
    );
    expect(rules.map(({ path, globs }) => [path, ...(globs ?? [])].join(" "))).toEqual([
      ...["CLAUDE.md", "docs/1.md", "docs/2.md", "docs/3.md", "docs/4.md"],
      ...[".claude/CLAUDE.md", ".claude/rules/all.md", "CLAUDE.local.md", "api/CLAUDE.md /api/"],
      ".claude/rules/web.md src/**/*.ts src/**/*.tsx web/**",
    ]);
    expect(rules[0].text).not.toContain("<!--");
    expect(arrives).toMatchObject({ "AGENTS.md": "never", "api/CLAUDE.md": "on-demand" });
  });

  it("imports only the kinds of file that the program does, and keeps its exclusions", async () => {
    const { arrives } = await read(
      folderWith({
        "CLAUDE.md": "@.cursor/rules/style.mdc @docs/plan.xlsx @.cursorrules",
        ".cursor/rules/style.mdc": "Style.",
        ".cursorrules": "Cursor's.",
        "docs/plan.xlsx": Buffer.from([0x50, 0x4b, 0, 0]),
        ".claude/rules/._off.md": Buffer.from([0, 5, 22, 7]),
        ".claude/rules/off.md": "Off.",
        ".claude/settings.json": '{ "claudeMdExcludes": ["**/rules/off.md"] }',
      }),
      "claude-code",
    );
    expect(arrives).toMatchObject({
      ".cursorrules": "start",
      ".cursor/rules/style.mdc": "on-demand",
      ".claude/rules/off.md": "never",
    });
  });

  it("takes the pages and scripts that are named, and leaves code and history to the task", async () => {
    const command = '"$CLAUDE_PROJECT_DIR"/scripts/guard.sh && pytest tests/test_a.py';
    const { arrives, why, files } = await read(
      folderWith({
        "CLAUDE.md":
          "@package.json\nSee [tests](docs/agents/index.md), README.md, CHANGELOG.md and src/a.py.",
        "docs/agents/index.md": "Then read deep.md and ../manual.md.",
        "README.md": "See docs/manual.md.",
        ...Object.fromEntries(
          [
            "docs/agents/deep.md",
            "docs/manual.md",
            "CHANGELOG.md",
            "package.json",
            "src/a.py",
            "scripts/guard.sh",
            "scripts/allowed.sh",
            "tests/test_a.py",
            ".claude/plans/old.md",
          ].map((path) => [path, "x"]),
        ),
        ".claude/settings.json": JSON.stringify({
          permissions: { allow: ["Bash(scripts/allowed.sh)"] },
          hooks: { Stop: [{ hooks: [{ type: "command", command }] }] },
        }),
      }),
      "claude-code",
    );
    expect(arrives).toEqual({
      "CLAUDE.md": "start",
      ".claude/settings.json": "start",
      "README.md": "on-demand",
      "docs/agents/index.md": "on-demand",
      "docs/agents/deep.md": "on-demand",
      "scripts/guard.sh": "on-demand",
      ".claude/plans/old.md": "never",
      "package.json": "never",
    });
    expect(why["package.json"]).toContain("each task keeps its own");
    expect(files).not.toHaveProperty(["package.json"]);
  });

  it("keeps bytes, modes and links, and copies what a link leads to outside the folder", async () => {
    const image = Buffer.from([0x89, 0, 0xff]);
    const elsewhere = folderWith({ "SKILL.md": "Far." });
    const folder = folderWith(
      {
        "AGENTS.md": "\uFEFFOne.\r\n",
        ".agents/skills/a/SKILL.md": skill("description: A."),
        ".agents/skills/a/logo.png": image,
        ".agents/skills/a/go.sh": "#!/bin/sh\n",
        ".agents/skills/a/.env": "KEY=1",
      },
      {
        "CLAUDE.md": "AGENTS.md",
        ".claude/skills": "../.agents/skills",
        ".agents/skills/far": elsewhere,
        ".claude/loop": "loop",
      },
    );
    chmodSync(join(folder, ".agents/skills/a/go.sh"), 0o755);
    const { files, skills, why } = await read(folder, "claude-code");
    expect(files).toEqual(
      inLayout("claude-code", {
        "AGENTS.md": "\uFEFFOne.\r\n",
        "CLAUDE.md": { link: "AGENTS.md" },
        ".claude/skills": { link: "../.agents/skills" },
        ".agents/skills/a/SKILL.md": skill("description: A."),
        ".agents/skills/a/logo.png": { bytes: image, executable: false },
        ".agents/skills/a/go.sh": { bytes: Buffer.from("#!/bin/sh\n"), executable: true },
        ".agents/skills/far/SKILL.md": "Far.",
      }),
    );
    expect(skills.map(({ path }) => path)).toEqual([
      ".claude/skills/a/SKILL.md",
      ".claude/skills/far/SKILL.md",
    ]);
    expect(why[".claude/loop"]).toContain("leads nowhere");
  });

  it("stores no key of the settings, and can put each back", async () => {
    const secrets = [
      "a1b2c3d4e5f6g7h8",
      "Zm9vYmFyYmF6cXV4",
      "hunter2",
      "ghp_0123456789abcdefghij",
      "madeup1",
    ];
    const saved = JSON.stringify({
      env: {
        SERVICE_API_KEY: secrets[0],
        MAX_THINKING_TOKENS: "31999",
        SORT_KEY: "created_at_desc",
        DB_PASS: secrets[4],
        DB: `postgres://me:${secrets[2]}@db/x`,
      },
      permissions: {
        allow: [`Bash(curl -H "Authorization: Bearer ${secrets[1]}")`, `Bash(gh ${secrets[3]})`],
      },
    });
    const path = ".claude/settings.json";
    const { files } = await read(folderWith({ [path]: saved }), "claude-code");
    expect(secrets.filter((secret) => files[path].includes(secret))).toEqual([]);
    expect(JSON.parse(files[path]).env).toMatchObject({
      MAX_THINKING_TOKENS: "31999",
      SORT_KEY: "created_at_desc",
    });
    expect(withSecrets(files[path], saved)).toBe(saved);
  });

  it("keeps none of a person's own variables or approved commands, and says so", async () => {
    const path = ".claude/settings.local.json";
    const settings = {
      env: { ANYTHING: "private", DEBUG: "1", MAX_THINKING_TOKENS: "31999" },
      permissions: { allow: ["Bash(mysql -pprivate)"], deny: ["Bash(rm:*)"] },
    };
    const { files, why } = await read(
      folderWith({ [path]: JSON.stringify(settings) }),
      "claude-code",
    );
    expect(files[path]).not.toContain("private");
    expect(JSON.parse(files[path])).toMatchObject({
      env: { DEBUG: "1", MAX_THINKING_TOKENS: "31999" },
      permissions: { deny: ["Bash(rm:*)"] },
    });
    expect(why[path]).toContain("marks stand for");
  });

  it("takes what a hook runs with its helpers, and not the code that it checks", async () => {
    const commands = [
      "python3 scripts/context.py",
      "cd scripts && ./second.sh",
      "mypy calc.py pkg2/core.py",
      "uv run python -u top.py",
    ];
    const { files } = await read(
      folderWith({
        ".claude/settings.json": JSON.stringify({
          hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] },
        }),
        "scripts/context.py":
          "import calc, json\nfrom helper import text\nfrom lib.deep import more\n",
        "scripts/second.sh": '. "$(dirname "$0")/shared.sh"; python calc.py',
        "top.py": "import calc\n",
        ...Object.fromEntries(
          [
            "scripts/helper.py",
            "scripts/lib/deep.py",
            "scripts/shared.sh",
            "scripts/other.py",
            "calc.py",
            "pkg2/core.py",
          ].map((path) => [path, ""]),
        ),
      }),
      "claude-code",
    );
    expect(pathsOf(files).slice(1)).toEqual([
      ...[
        "scripts/context.py",
        "scripts/helper.py",
        "scripts/lib/deep.py",
        "scripts/second.sh",
        "scripts/shared.sh",
        "top.py",
      ],
    ]);
  });

  it("gives the builtin agent the same rules and skills, and says what only the program reads", async () => {
    const { files, why } = await read(
      folderWith({
        "CLAUDE.md": "@AGENTS.md\nOne more.",
        "AGENTS.md": "Shared.",
        ".claude/skills/go/SKILL.md": skill(
          "description: Goes.",
          "Run $" + "{CLAUDE_SKILL_DIR}/go.sh",
        ),
        ".claude/skills/off/SKILL.md": skill("description: Off.\ndisable-model-invocation: true"),
        ".claude/agents/critic.md": skill("name: critic\ndescription: Objects."),
      }),
    );
    const { systemPrompt, skills } = await loadHarness(files);
    expect(systemPrompt).toMatch(
      /^@AGENTS.md\nOne more.\n\n# AGENTS.md\n\nShared.\n\n# Skills.*- go: Goes.$/s,
    );
    expect(skills[0].body).toBe("Run /pawl-harness/project/.claude/skills/go/go.sh");
    expect(why[".claude/agents/critic.md"]).toBe("only Claude Code itself reads it");
  });
});

describe("Codex's layout", () => {
  it("reads one file of rules and the skills that are well formed, and says why not the rest", async () => {
    const { arrives, why } = await read(
      folderWith({
        "AGENTS.override.md": "@docs/a.md",
        "AGENTS.md": "Lost.",
        "CLAUDE.md": "Claude's.",
        "sub/AGENTS.md": "Below.",
        ".agents/skills/group/deep/SKILL.md": skill("description: Use when: deep"),
        ".codex/skills/bare/SKILL.md": "No front matter.",
        ".codex/skills/bare/run.sh": "true",
      }),
      "codex",
      "claude-code",
    );
    expect(Object.keys(arrives).filter((path) => arrives[path] !== "never")).toEqual([
      "AGENTS.override.md",
      ".agents/skills/group/deep/SKILL.md",
    ]);
    expect(why).toMatchObject({
      "AGENTS.md": "Codex reads AGENTS.override.md instead",
      "CLAUDE.md": "it is for Claude Code, and Codex does not read it",
      ".codex/skills/bare/run.sh": expect.stringContaining("without `description:`"),
    });
  });

  it("knows that an edit past the cut changes nothing", () => {
    const long = (end) => inLayout("codex", { "AGENTS.md": `${"A rule.\n".repeat(4096)}${end}` });
    expect(differenceTo("codex", long("Old."), long("New."))).toEqual({
      same: true,
      unreached: [{ path: "AGENTS.md", why: "Codex cuts it at 32768 bytes, in line 4097" }],
    });
  });
});

it("tells an edit that arrives from one that only looks so", () => {
  const base = { "CLAUDE.md": "One.\n", ".claude/rules/a.md": "Two.\n" };
  const after = (files) =>
    differenceTo(
      "claude-code",
      inLayout("claude-code", base),
      inLayout("claude-code", { ...base, ...files }),
    );
  expect(after({ "CLAUDE.md": "<!-- Why. -->\r\nOne.\r\n" })).toMatchObject({ same: true });
  expect(after({ ".claude/rules/a.md": skill("paths: src/**", "Two.") })).toEqual({
    same: false,
    unreached: [],
  });
  expect(after({ "CLAUDE.md": "Three.", "AGENTS.md": "Four." })).toMatchObject({
    same: false,
    unreached: [{ path: "AGENTS.md" }],
  });
});

it.each([
  [["AGENTS.md"], "builtin", "pawl"],
  [["AGENTS.md", "CLAUDE.md"], "builtin", "pawl"],
  [[".claude/CLAUDE.md"], "builtin", "claude-code"],
  [["AGENTS.md", ".agents/skills/a/SKILL.md"], "builtin", "codex"],
  [["AGENTS.md"], "claude-code", "claude-code"],
  [["AGENTS.md", "CLAUDE.md", ".claude/skills/a/SKILL.md"], "codex", "codex"],
  [["AGENTS.md", "notes.md"], "codex", "pawl"],
  [["AGENTS.md", "skills/a/SKILL.md", ".git"], "codex", "codex"],
])("takes %j, for %s, as the %s layout", async (paths, agent, layout) => {
  const folder = folderWith(
    Object.fromEntries(paths.filter((path) => path !== ".git").map((path) => [path, "Text."])),
  );
  if (paths.includes(".git")) execFileSync("git", ["init", "-q", folder]);
  expect(layoutOf((await read(folder, agent)).files)).toBe(layout);
});

it("finds a page that holds a task's solution, and not one that holds what the task has already", () => {
  const file = (path, text) => ({ kind: "file", path, content: Buffer.from(text), mode: 0o644 });
  const old = "def clamp(value, low, high):\n    return value\n";
  const task = {
    id: "clamp",
    files: {
      environment: [file("a.py", old)],
      solution: [
        file("files/a.py", old.replace("return value", "return max(low, min(value, high))")),
      ],
    },
  };
  const files = {
    "docs/old.md": old,
    "docs/new.md": "We clamp by `return max(low, min(value, high))` now.",
  };
  expect(findGiveaways(files, [task])).toEqual([{ path: "docs/new.md", tasks: ["clamp"] }]);
});

it("knows which settings can act in a sandbox", () => {
  const after = (path, values) =>
    differenceTo(
      "claude-code",
      inLayout("claude-code", {}),
      inLayout("claude-code", { [path]: JSON.stringify(values) }),
    );
  const settings = ".claude/settings.json";
  expect(after(settings, { model: "opus", permissions: { allow: ["Bash"] } }).same).toBe(true);
  expect(after(settings, { permissions: { deny: ["Bash"] } }).same).toBe(false);
  expect(after(".mcp.json", { mcpServers: { own: { command: "./serve" } } }).same).toBe(false);
  expect(after(".mcp.json", { mcpServers: { docs: { url: "https://example.com" } } })).toEqual({
    same: true,
    unreached: [{ path: ".mcp.json", why: expect.stringContaining("has no network") }],
  });
});

it("takes a person's own settings from a folder that git ignores, and not what tools keep there", async () => {
  const folder = folderWith({
    ".gitignore": ".claude\nscratch.md\nvendor\n",
    "CLAUDE.md": "See scratch.md.",
    "scratch.md": "Private.",
    "vendor/CLAUDE.md": "Another project's.",
    ".claude/settings.local.json": "{}",
    ".claude/index.db": Buffer.alloc(65 * 2 ** 20),
    ".claude/plans/today.md": "Private.",
  });
  execFileSync("git", ["init", "-q", folder]);
  expect((await read(folder, "claude-code")).arrives).toEqual({
    "CLAUDE.md": "start",
    ".claude/settings.local.json": "start",
  });
});
