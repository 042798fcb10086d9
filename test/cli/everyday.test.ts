import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { answerTask, answerTasks, call, createProject, follow, SOLVE } from "../support/project.js";
import { createRepository } from "../support/repository.js";
import { write } from "../support/self-updating.js";

const project = createProject();
const { pawl, root } = project;
afterAll(() => project.dispose());

const { folder: repository, git, read, ...history } = createRepository(project, "repository");
const commit = (files) => history.commit(undefined, files);
const SKILL = "---\r\ndescription: On tidying up.\r\n---\r\nTidy up.\r\n";
const RULES = "# Rules\n\n- Be kind.\n";

let settings;
beforeAll(async () => {
  const executor = await project.model((request) => ({
    calls: [...(request.messages[0].content.includes("Write 42") ? [SOLVE] : []), call("submit")],
  }));
  const optimizer = await project.model((request) =>
    follow(request, [
      write("notes.md", "Write 42.\n"),
      call("propose", { summary: "Say what to write." }),
    ]),
  );
  settings = {
    tasks: project.writeTasks("tasks", {
      ...answerTasks(8),
      "a|b @c <i>": answerTask("Solve it.", { "task.toml": '[metadata]\nlanguage = "go"' }),
    }),
    harness: repository,
    executor: executor.settings,
    optimizer: optimizer.settings,
  };
  project.writeConfig(settings);
  project.write("repository", {
    "tools/build.js": 'require("fs");',
    ".agents/skills/tidy/SKILL.md": SKILL,
    ".claude/.keep": "",
  });
  symlinkSync("../.agents/skills", join(repository, ".claude/skills"));
  commit({ "CLAUDE.md": `${RULES}- Write 42.\n` });
  commit({ "CLAUDE.md": RULES });
});

it("init finds the repository's rules, skills and test command", async () => {
  project.write("repository", { "package.json": '{ "scripts": { "test": "node --test" } }' });
  const file = join(repository, "pawl.yaml");
  const { created, found, next } = await pawl.init(file);
  expect(created).toEqual([file]);
  expect(found).toEqual({ rules: "CLAUDE.md", skills: [".claude/skills/tidy"], test: "npm test" });
  expect(next[0]).toBe("pawl tasks mine . --to '../repository-tasks' --test 'npm test'");
  expect(read("pawl.yaml")).toContain(
    "harness: .\nlayout: claude-code\nexecutor:\n  agent: claude-code\n",
  );
  commit({});
});

it("compares two commits in Claude Code's layout, with an exit code and Markdown for CI", async () => {
  const flags = ["--repeats", "1", "--fail-if", "worse", "--summary", "summary.md", "--json"];
  const { code, json } = await project.cli(["compare", "HEAD~2", "HEAD", ...flags]);
  expect([code, json.verdict, json.reports[0].unused]).toEqual([
    1,
    "worse",
    [".claude/skills/tidy/SKILL.md"],
  ]);
  expect(json.breakdown.language.map(({ label, comparison }) => [label, comparison.tasks])).toEqual(
    [
      ["go", 1],
      [null, 8],
    ],
  );
  const summary = readFileSync(join(root, "summary.md"), "utf8");
  expect(summary).toContain("### Pawl: The edit did harm\n\n**-100.0 points** on 9 tasks");
  expect(summary).toContain("a&#124;b &#64;c &#60;i&#62;");
});

it("says which parts help, hurt or do nothing, and forks for hooks", async () => {
  const hooks = "export const turnEnd = () => {};\nexport function afterTool() {}\n";
  const helped = project.write("helped", {
    "AGENTS.md": `${RULES}- Write 42.\n`,
    "hooks.js": hooks,
  });
  const config = { ...settings, sandbox: project.sandbox };
  const { result, spent } = await (
    await pawl.ablate(config, { harness: helped, repeats: 1 })
  ).wait();
  expect(result.parts.map(({ name, effect, tokens }) => [name, effect, Math.sign(tokens)])).toEqual(
    [
      ["AGENTS.md:3", "undecided", 1],
      ["AGENTS.md:4", "helps", 1],
      ["hooks.js:afterTool", "does nothing", 0],
      ["hooks.js:turnEnd", "does nothing", 0],
    ],
  );
  expect(spent.episodes).toBe(3 * 9);

  project.write("helped", {
    "hooks.js":
      'export const beforeTool = ({ name }) => (name === "bash" ? { block: "No." } : undefined);',
  });
  const { stdout } = await project.cli([
    "ablate",
    "--harness",
    "helped",
    "--only",
    "hook",
    "--repeats",
    "1",
  ]);
  expect(stdout).toMatch(/^hooks\.js:beforeTool +hurts +-100\.0/m);
});

it("exports into the repository as a diff with its evidence, and never over uncommitted work", async () => {
  const evolving = {
    protocol: "paper",
    rounds: 1,
    candidates: 1,
    testRepeats: 1,
    attribution: false,
  };
  await (
    await pawl.run({ ...settings, ...evolving, sandbox: project.sandbox }, { id: "tuned" })
  ).wait();

  project.write("repository", { "CLAUDE.md": `${RULES}- Not committed yet.\n` });
  await expect(pawl.export("tuned", repository, { force: true })).rejects.toThrow(
    /uncommitted work.*\n M CLAUDE\.md/,
  );
  git("checkout", "CLAUDE.md");
  const { stdout } = await project.cli(["export", "tuned", "--to", "repository", "--dry-run"]);
  expect(stdout).toMatch(
    /^- Round 1 changed CLAUDE\.md \(\+2 -0 lines\): \+100\.0 points .* Say what to write\.\n- All together: \+100\.0/,
  );
  expect(read("CLAUDE.md")).toBe(RULES);

  execFileSync("git", ["apply", "--check"], { cwd: repository, input: stdout });
  await pawl.export("tuned", repository);
  expect(read("CLAUDE.md")).toBe(`${RULES}\n# Notes\n\nWrite 42.\n`);
  expect(git("status", "--porcelain").toString()).toBe(" M CLAUDE.md\n");

  await pawl.export("tuned", join(root, "for-codex"), { layout: "codex" });
  expect(existsSync(join(root, "for-codex/.agents/skills/tidy/SKILL.md"))).toBe(true);
});
