import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { applyChanges } from "../../src/client/export-target.js";
import { connectTo } from "../../src/store/sqlite.js";
import { eventually, latch, repeatedCalls } from "../support/evolving.js";
import { answerTasks, createProject, follow, SOLVE } from "../support/project.js";

const project = createProject();
const { home, pawl } = project;
mkdirSync(home);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=100m", "tmpfs", home]);

afterAll(async () => {
  await pawl.down();
  execFileSync("umount", ["--lazy", home]);
  await project.dispose();
});

it("pauses a run on a disk that fills to its last byte, and loses only the calls in flight", async () => {
  const { opened, open } = latch();
  const model = await project.model(async (request) => {
    if (model.requests.length > 4) await opened;
    return follow(request, [SOLVE]);
  });
  const tasks = project.writeTasks("tasks", answerTasks(6));
  const config = { tasks, executor: model.settings, sandbox: project.sandbox, concurrency: 2 };
  const run = await pawl.eval(config, { id: "full" });
  await eventually(() => expect(model.requests).toHaveLength(6));

  const filler = join(home, "filler");
  expect(spawnSync("cp", ["/dev/zero", filler]).stderr.toString()).toContain("No space left");
  open();
  await eventually(async () =>
    expect((await pawl.status("full")).pause?.reason).toMatch(/disk.* is full/),
  );
  expect(model.requests).toHaveLength(6);

  rmSync(filler);
  await pawl.resume("full");
  expect((await run.wait()).outcomes).toEqual({ pass: 6, fail: 0, error: 0 });
  expect(repeatedCalls(model)).toBeLessThanOrEqual(2);
  const database = connectTo(join(home, "pawl.db"));
  expect(database.prepare("pragma integrity_check").all()).toEqual([{ integrity_check: "ok" }]);
  database.close();
});

it("leaves a folder as it was when an export does not fit its disk", async () => {
  const folder = project.write("small", { ".keep": "" });
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=64k", "tmpfs", folder]);
  onTestFinished(() => void execFileSync("umount", [folder]));
  project.write("small", { "CLAUDE.md": "Old." });
  const change = {
    name: "CLAUDE.md",
    path: "CLAUDE.md",
    before: "Old.",
    after: "x".repeat(200_000),
  };
  await expect(applyChanges(folder, [change])).rejects.toThrow("ENOSPC");
  expect(readdirSync(folder)).toEqual(["CLAUDE.md"]);
  expect(readFileSync(join(folder, "CLAUDE.md"), "utf8")).toBe("Old.");
});
