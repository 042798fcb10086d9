import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { applyChanges } from "../../src/client/export-target.js";
import { hashHarness } from "../../src/store/content.js";
import { link, read, skill } from "../harness/reading.js";
import { answerTasks, call, createProject, follow, outputsOf, SOLVE } from "../support/project.js";
import { createRepository } from "../support/repository.js";
import { write } from "../support/self-updating.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const repository = createRepository(project, "repository");
const { folder, git } = repository;
const RULES = "\uFEFF@docs/style.md\r\nSee README.md.\r\n";
const PERSONAL = '{ "env": { "MY_TOKEN": "a1b2c3d4e5f6g7h8" } }';
const EDITS = [
  write("README.md", "Rewritten."),
  write("src/main.py", "pass"),
  call("delete_file", { path: "docs/style.md" }),
  write("docs/orphan.md", "Nothing names this."),
  call("propose", { summary: "Too early." }),
  call("delete_file", { path: "docs/orphan.md" }),
  call("read_file", { path: ".claude/settings.local.json" }),
  write("CLAUDE.md", "@docs/style.md\nSee README.md.\nBe brief.\n"),
  write("docs/style.md", "Write 42.\n"),
  write("skills/new/SKILL.md", skill("description: New.")),
  write(".claude/skills/new/go.sh", "#!/bin/sh\n"),
  call("delete_file", { path: ".claude/skills/old/SKILL.md" }),
  call("propose", { summary: "Say what to write." }),
];

let optimizer;
let best;
beforeAll(async () => {
  link(folder, { "CLAUDE.md": "AGENTS.md" });
  repository.commit("start", {
    "AGENTS.md": RULES,
    "README.md": "About.\n",
    "docs/style.md": "Write well.\n",
    ".claude/settings.local.json": PERSONAL,
    ".claude/skills/old/SKILL.md": skill("description: Old."),
    ".claude/skills/logo/SKILL.md": skill("description: Logo."),
    ".claude/skills/logo/logo.png": Buffer.from([0x89, 0, 0xff]),
  });
  const executor = await project.model((request) => ({
    calls: [...(request.messages[0].content.includes("Write 42") ? [SOLVE] : []), call("submit")],
  }));
  optimizer = await project.model((request) => follow(request, EDITS));
  const run = await pawl.run(
    {
      tasks: project.writeTasks("tasks", answerTasks(6)),
      harness: folder,
      executor: executor.settings,
      optimizer: { ...optimizer.settings, editable: ["*", "!README.md"] },
      sandbox: project.sandbox,
      ...{ protocol: "paper", rounds: 1, candidates: 1, testRepeats: 1 },
      ...{ attribution: false, selfEvolution: false, qa: false },
    },
    { id: "tuned" },
  );
  best = (await run.wait()).result.harness;
});
afterEach(() => {
  git("reset", "-q", "--hard", "start");
  git("clean", "-qfd");
});

it("holds the optimizer to the paths that it may edit, and shows it no key", () => {
  expect(outputsOf(optimizer.requests.at(-1)).slice(0, 7)).toEqual([
    expect.stringContaining("README.md may not change"),
    expect.stringContaining("a harness's files are CLAUDE.md"),
    expect.stringContaining("docs/style.md is the project's file too"),
    "Wrote docs/orphan.md.",
    expect.stringContaining("docs/orphan.md does not reach it"),
    "Deleted docs/orphan.md.",
    expect.stringMatching(/"MY_TOKEN": "PAWL_SECRET_\w{4}"/),
  ]);
});

it("exports what was measured, and its diff does the same", async () => {
  const { stdout: diff } = await project.cli(["export", "tuned", "--to", folder, "--dry-run"]);
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, input: diff });
  expect(hashHarness((await read(folder)).files)).toBe(best);
  git("reset", "-q", "--hard");
  git("clean", "-qfd");

  await pawl.export("tuned", folder);
  expect(hashHarness((await read(folder)).files)).toBe(best);
  expect(git("status", "--porcelain").split("\n").sort()).toEqual([
    ...["", " D .claude/skills/old/SKILL.md", " M AGENTS.md", " M docs/style.md"],
    "?? .claude/skills/new/",
  ]);
  expect(repository.read("CLAUDE.md")).toBe(`${RULES}Be brief.\r\n`);
  expect(repository.read(".claude/settings.local.json")).toBe(PERSONAL);
  expect(statSync(join(folder, ".claude/skills/new/go.sh")).mode & 0o100).toBe(0o100);
  expect((await pawl.export("tuned", folder)).diff).toBe("");

  const elsewhere = join(project.root, "new/folder");
  await pawl.export("tuned", elsewhere);
  expect(readdirSync(join(elsewhere, ".claude"))).toEqual(["skills"]);
  project.write("new/folder", { ".claude/settings.local.json": PERSONAL });
  expect(hashHarness((await read(elsewhere)).files)).toBe(best);
});

it("leaves alone a page and a plan that have moved on since the run", async () => {
  repository.commit(undefined, { "README.md": "Newer.\n" });
  repository.write({ ".claude/plans/new.md": "A plan.\n" });
  await pawl.export("tuned", folder);
  expect(repository.read(".claude/plans/new.md")).toBe("A plan.\n");
  expect(repository.read("README.md")).toBe("Newer.\n");
});

it("makes only the run's edits where the rules have moved on", async () => {
  repository.commit(undefined, {
    "AGENTS.md": `\uFEFFFirst.\r\n${RULES.slice(1)}`,
    ".claude/rules/later.md": "Later.\n",
  });
  await expect(pawl.export("tuned", folder)).rejects.toThrow("--merge");
  await pawl.export("tuned", folder, { merge: true });
  expect(repository.read("AGENTS.md")).toBe(`\uFEFFFirst.\r\n${RULES.slice(1)}Be brief.\r\n`);
  expect(repository.read(".claude/rules/later.md")).toBe("Later.\n");
  expect(repository.read("docs/style.md")).toBe("Write 42.\n");
});

it.each([
  ["behind a link", () => {}],
  ["that git was told to overlook", () => git("update-index", "--assume-unchanged", "AGENTS.md")],
])("never overwrites an uncommitted edit %s", async (_, hide) => {
  hide();
  repository.write({ "AGENTS.md": "Not committed.\n" });
  await expect(pawl.export("tuned", folder, { force: true })).rejects.toThrow(
    /uncommitted work.*AGENTS\.md/s,
  );
  git("update-index", "--no-assume-unchanged", "AGENTS.md");
  expect(git("status", "--porcelain")).toBe(" M AGENTS.md\n");
  expect(repository.read("AGENTS.md")).toBe("Not committed.\n");
});

it("never overwrites a file in a folder that git ignores", async () => {
  git("rm", "-rq", "docs");
  repository.commit(undefined, { ".gitignore": "*.local.*\ndocs\n", "docs/style.md": "Mine.\n" });
  await expect(pawl.export("tuned", folder, { force: true })).rejects.toThrow(
    "replace docs/style.md",
  );
  expect(repository.read("docs/style.md")).toBe("Mine.\n");
});

it("writes nothing through a link that leaves the folder", async () => {
  const shared = project.write("shared", { "style.md": "Everyone's.\n" });
  rmSync(join(folder, "docs"), { recursive: true });
  link(folder, { docs: shared });
  repository.commit();
  await expect(pawl.export("tuned", folder, { force: true })).rejects.toThrow(
    "leads out of this folder",
  );
  expect(readFileSync(join(shared, "style.md"), "utf8")).toBe("Everyone's.\n");
});

it("undoes every change if one cannot be made", async () => {
  const target = project.write("target", { a: "old", "gone/b": "old", "folder/kept": "x" });
  const change = (path, before, after) => ({ name: path, path, before, after });
  const changes = [
    change("gone/b", "old", undefined),
    change("a", "old", "new"),
    change("new/c", undefined, "new"),
    change("folder", undefined, "A file cannot take a folder's place."),
  ];
  await expect(applyChanges(target, changes)).rejects.toThrow("Nothing was changed");
  expect(readdirSync(target, { recursive: true }).sort()).toEqual([
    "a",
    "folder",
    "folder/kept",
    "gone",
    "gone/b",
  ]);
  expect(readFileSync(join(target, "a"), "utf8")).toBe("old");
});
