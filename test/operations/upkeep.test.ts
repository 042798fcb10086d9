import { cpSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { openStore } from "../../src/store/store.js";
import { eventually, latch, repeatedCalls } from "../support/evolving.js";
import { answerTasks, bash, createProject, follow, SOLVE } from "../support/project.js";

const [first, second] = [createProject(), createProject()];
afterAll(() => Promise.all([first.dispose(), second.dispose()]));

const NOISE = bash("head -c 300000 /dev/urandom | base64 | tee noise");
const TWO_DAYS_MS = 2 * 86_400_000;

it("finishes a run from a backup that was made while it worked", async () => {
  const { opened, open } = latch();
  const model = await second.model(async (request) => {
    if (model.requests.length > 6) await opened;
    return follow(request, [NOISE, SOLVE]);
  });
  const tasks = second.writeTasks("tasks", answerTasks(4));
  const config = { tasks, executor: model.settings, sandbox: first.sandbox, concurrency: 2 };
  await first.pawl.eval(config, { id: "kept" });
  await eventually(() => expect(model.requests).toHaveLength(8));

  const backup = join(second.root, "it's a backup");
  expect((await first.cli(["backup", backup, "--json"])).json).toEqual({ runs: 1 });
  await expect(first.pawl.backup(backup)).rejects.toThrow("not an empty folder");
  await expect(first.pawl.restore(backup)).rejects.toThrow("has runs");
  await expect(first.pawl.delete(["kept"])).rejects.toThrow("has not ended");
  await expect(second.pawl.restore(first.home)).rejects.toThrow("is no backup");
  await first.pawl.down();
  open();

  for (const [file, hashed] of [
    ["pawl.db-wal", true],
    ["pawl.db", true],
    ["pawl.db-wal", false],
    ["pawl.db", false],
  ]) {
    const cut = join(second.root, `cut-${file}-${hashed}`);
    cpSync(backup, cut, { recursive: true });
    truncateSync(join(cut, file), statSync(join(cut, file)).size - 100);
    const { hashes, ...older } = JSON.parse(readFileSync(join(cut, "backup.json"), "utf8"));
    if (!hashed) writeFileSync(join(cut, "backup.json"), JSON.stringify(older));
    await expect(second.pawl.restore(cut)).rejects.toThrow(`${file} is cut short`);
  }

  expect(await second.pawl.restore(backup)).toEqual({ runs: 1 });
  expect((await second.pawl.wait("kept")).outcomes.pass).toBe(4);
  expect(repeatedCalls(model)).toBe(2);
});

it("deletes a run, gives its space back, and lets another take its name", async () => {
  const { pawl, home } = second;
  const size = () =>
    ["pawl.db", "pawl.db-wal"].reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
  const before = size();
  expect(await pawl.delete(["kept"])).toEqual({ runs: ["kept"], files: 0 });
  expect(before - size()).toBeGreaterThan(4 * 400_000);

  const model = await second.model((request) => follow(request, []));
  const tasks = second.writeTasks("others", answerTasks(1, "other"));
  const again = await pawl.eval(
    { tasks, executor: model.settings, sandbox: second.sandbox },
    { id: "kept" },
  );
  const { episodes } = (await again.wait()).result;
  expect(episodes).toMatchObject([{ task: "other-10", outcome: "fail" }]);

  const store = openStore(home);
  // Four tasks' descriptions, and the files that their episodes wrote.
  expect(await store.remover.sweep(Date.now() + TWO_DAYS_MS)).toBe(8);
  await store.close();
  expect((await pawl.replay(episodes[0].id)).outcome).toBe("fail");
});
