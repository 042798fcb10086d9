import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { link, skill } from "../harness/reading.js";
import {
  answerTask,
  bash,
  call,
  createProject,
  follow,
  outputsOf,
  SOLVE,
  taskOf,
} from "../support/project.js";
import { createRepository } from "../support/repository.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const OLDER = {
  "environment/CLAUDE.md": "Stale.\n",
  "environment/api/CLAUDE.md": "Stale.\n",
  "environment/api/code.py": "pass\n",
  "environment/docs/page.md": "Stale.\n",
  "environment/.claude/rules/gone.md": "Stale.\n",
};
const LOOK = [
  bash("cat CLAUDE.md docs/page.md; find .claude -name '*.md' | sort"),
  call("skill", { name: "go" }),
  bash("/pawl-harness/project/.claude/skills/go/go.sh; .claude/skills/go/go.sh; /skills/go/go.sh"),
  bash("echo mine >> CLAUDE.md; cat /app/api/code.py"),
  bash("cat api/code.py"),
  SOLVE,
];

const repository = createRepository(project, "repository");
let model;
let settings;
beforeAll(async () => {
  model = await project.model((request) => {
    if (taskOf(request) === "Look.") return follow(request, LOOK);
    return {
      calls: [...(request.messages[0].content.includes("Give up") ? [] : [SOLVE]), call("submit")],
    };
  });
  const tasks = Array.from({ length: 8 }, (_, n) => [
    `task-${n}`,
    answerTask(`Solve ${n}.`, OLDER),
  ]);
  settings = {
    tasks: project.writeTasks("tasks", Object.fromEntries(tasks)),
    harness: repository.folder,
    executor: model.settings,
    sandbox: project.sandbox,
  };
  project.writeConfig(settings);
  repository.commit("bare", { "README.md": "No rules yet.\n" });
  repository.commit("good", {
    "CLAUDE.md": "@AGENTS.md\nSee docs/page.md.\n",
    "AGENTS.md": "Be kind.\n",
    "docs/page.md": "Today's page.\n",
    "api/CLAUDE.md": "Mind the API.\n",
    ".claude/skills/go/SKILL.md": skill("description: Goes.", "Run $" + "{CLAUDE_SKILL_DIR}/go.sh"),
    ".claude/skills/go/go.sh": "#!/bin/sh\necho went\n",
  });
  repository.commit("idle", {
    ".claude/agents/critic.md": skill("name: critic\ndescription: Objects."),
    ".codex/config.toml": "",
  });
  repository.commit("harmful", { "AGENTS.md": "Be kind.\nGive up.\n" });
});

it("fails a harmful edit to an imported file, and names in its report the changes that cannot arrive", async () => {
  const flags = ["--repeats", "1", "--fail-if", "worse", "--summary", "summary.md", "--json"];
  const { code, json } = await project.cli(["compare", "good", "harmful", ...flags]);
  expect([code, json.verdict]).toEqual([1, "worse"]);
  const summary = readFileSync(join(project.root, "summary.md"), "utf8");
  expect(summary).toMatch(/critic\.md cannot reach the agent: only Claude Code/);
  expect(summary).toMatch(/config\.toml cannot reach the agent: it is for Codex/);
});

it("refuses two sides that would arrive as one, before any call, and mentions uncommitted edits", async () => {
  const asked = model.requests.length;
  repository.write({ "AGENTS.md": "Not committed.\n" });
  const { code, stderr } = await project.cli(["compare", "good", "idle"]);
  repository.git("checkout", ".");
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /no uncommitted edit.*M AGENTS\.md.*would get the same from good and idle.*critic\.md/s,
  );
  expect(model.requests).toHaveLength(asked);
});

it("previews a harness and a difference, with no configuration and no model", async () => {
  const { json } = await project.cli([
    "preview",
    "good",
    "idle",
    "--agent",
    "claude-code",
    "--json",
  ]);
  expect(json).toMatchObject({ same: false, unreached: [{ path: ".codex/config.toml" }] });
  expect(json.files.filter(({ change }) => change)).toMatchObject([
    { path: ".claude/agents/critic.md", arrives: "on-demand", change: "added" },
    { path: ".codex/config.toml", arrives: "never", change: "added" },
  ]);
  const { files } = await pawl.preview(undefined, { harnesses: [repository.folder] });
  expect(files.slice(0, 2)).toMatchObject([
    { path: "CLAUDE.md", arrives: "start" },
    { path: "AGENTS.md", arrives: "start" },
  ]);
});

it.each([
  ["bare", "harmful", "worse"],
  ["harmful", "none", "better"],
  ["good", "good", "undecided"],
])("compares %s with %s", async (baseline, candidate, verdict) => {
  const { result } = await (
    await pawl.compare(settings, baseline, candidate, { repeats: 1 })
  ).wait();
  expect(result.verdict).toBe(verdict);
});

it("lays the harness in place of the task's copies, out of the graded changes and into replays", async () => {
  const tasks = project.writeTasks("look", { look: answerTask("Look.", OLDER) });
  const { result } = await (await pawl.eval({ ...settings, tasks })).wait();
  expect(outputsOf(model.requests.at(-1))).toEqual([
    "@AGENTS.md\nSee docs/page.md.\nToday's page.\n.claude/agents/critic.md\n.claude/skills/go/SKILL.md\n",
    expect.stringContaining("Run /pawl-harness/project/.claude/skills/go/go.sh"),
    "went\nwent\nwent\n",
    "pass\n\n\n[The rules in api/CLAUDE.md apply here]\nMind the API.",
    "pass\n",
    expect.any(String),
  ]);
  const { id } = result.episodes[0];
  expect((await pawl.episode(id)).work.changedFiles).toEqual(["answer"]);
  const { steps, reproduced } = await pawl.replay(id, { repeats: 1 });
  expect([reproduced, steps[1].output]).toEqual([true, "went\nwent\nwent\n"]);
});

it("ablates by the user's own file names, and says when a page gives a solution away", async () => {
  const solve = "printf '%s\\n' $((6 * 7)) | tee /app/answer # six times seven\n";
  const harness = link(
    project.write("linked", { "AGENTS.md": `Be kind.\n\nGive up.\n\nOr run ${solve}` }),
    { "CLAUDE.md": "AGENTS.md" },
  );
  const tasks = project.writeTasks("told", {
    told: answerTask("Solve.", { "solution/solve.sh": solve }),
  });
  const config = { ...settings, tasks, harness, layout: "claude-code" };
  const { result, cautions } = await (
    await pawl.ablate(config, { only: ["CLAUDE.md:3"], repeats: 1 })
  ).wait();
  expect(result.parts).toMatchObject([{ name: "CLAUDE.md:3", comparison: { difference: -1 } }]);
  expect(cautions).toEqual([
    expect.stringContaining("AGENTS.md may give away the solution of told"),
  ]);
});

it("names the rules above a subfolder's harness, and an import that is missing", async () => {
  const { folder, commit } = createRepository(project, "nested");
  commit("one", { "CLAUDE.md": "Top.\n", "app/CLAUDE.md": "@gone.md\n" });
  commit("two", { "CLAUDE.md": "Changed.\n" });
  const config = { ...settings, harness: join(folder, "app") };
  const { files, unreached } = await pawl.preview(config, { harnesses: ["one", "two"] });
  expect(unreached).toEqual([{ path: "../CLAUDE.md", why: expect.stringContaining("above") }]);
  expect(files).toContainEqual(expect.objectContaining({ path: "gone.md", arrives: "never" }));
});

it("keeps a person's own rules out of the report", async () => {
  const harness = project.write("personal", {
    "CLAUDE.md": "Ours.\n",
    "CLAUDE.local.md": "Private.\n",
  });
  const tasks = project.writeTasks("single", { one: answerTask("Solve.") });
  const run = await pawl.compare({ ...settings, tasks }, "none", harness, { repeats: 1 });
  await run.wait();
  expect(model.requests.some(({ messages }) => messages[0].content.includes("Private."))).toBe(
    true,
  );
  await project.cli(["report", run.id, "--out", "personal.md"]);
  const report = readFileSync(join(project.root, "personal.md"), "utf8");
  expect([report.includes("Ours."), report.includes("Private.")]).toEqual([true, false]);
});

it("init finds rules that are only in .claude/CLAUDE.md, and those of the agent that it is asked for", async () => {
  const folder = project.write("hidden", {
    ".claude/CLAUDE.md": "Ours.\n",
    "AGENTS.md": "Shared.\n",
  });
  expect((await pawl.init(join(folder, "a.yaml"))).found.rules).toBe(".claude/CLAUDE.md");
  expect((await pawl.init(join(folder, "b.yaml"), { agent: "codex" })).found.rules).toBe(
    "AGENTS.md",
  );
});
