import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, expect, it } from "vitest";
import { parseConfig } from "../../src/client/config.js";
import { admitForSplits, arrangeSplits, loadSuite } from "../../src/client/suite.js";
import { textFile } from "../../src/domain/files.js";
import { gradeChanges } from "../../src/grading/grade.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { openStore } from "../../src/store/store.js";
import { admit } from "../../src/tasks/admission.js";
import { loadTasks } from "../../src/tasks/load.js";
import { answerTask, CHECK_ANSWER, createProject } from "../support/project.js";
import { testProvider } from "../support/sandboxes.js";

const project = createProject();
const listener = createServer((socket) => socket.destroy());
await once(listener.listen(0, "127.0.0.1"), "listening");
afterAll(() => listener.close() && project.dispose());

const CONNECT = `(: </dev/tcp/127.0.0.1/${listener.address().port}) 2>/dev/null`;
const DOWNLOAD = `${CONNECT} || { echo 'Network is unreachable'; rm -f /app/answer; }\n`;
const ONLINE_TESTS = { "tests/test.sh": DOWNLOAD + CHECK_ANSWER };

async function benchFor(files, network) {
  const folder = project.write(`task-${crypto.randomUUID()}`, answerTask("Do it.", files));
  const provider = await testProvider("bubblewrap", { network, home: project.home });
  const [task] = (await loadTasks(folder)).tasks;
  return new TaskBench(task, { provider, settings: provider.settings, allowedVariables: {} });
}

it("gives a network only to a verifier that needs one", async () => {
  const plain = await admit(await benchFor({}, ["verifier"]), true);
  expect(plain.rubric.network).toBeUndefined();

  const bench = await benchFor(ONLINE_TESTS, ["verifier"]);
  const { rubric } = await admit(bench, true);
  expect(rubric).toMatchObject({ mode: "fresh", network: true });
  const work = { written: [textFile("answer", "42")], deleted: [] };
  expect(await gradeChanges(bench, rubric, work)).toMatchObject({ outcome: "pass" });
});

it.each([
  ["list `verifier` under sandbox.network", ONLINE_TESTS, []],
  [
    "network_mode",
    { ...ONLINE_TESTS, "task.toml": "environment.allow_internet = false" },
    ["verifier"],
  ],
  ["an agent never has", { "solution/solve.sh": `echo 42 > answer\n${DOWNLOAD}` }, ["verifier"]],
])("rejects a task that lacks a network, and says: %s", async (advice, files, network) => {
  expect((await admit(await benchFor(files, network), true)).rejected).toContain(advice);
});

it("admits only what splits of fixed sizes take, and replaces what it rejects", async () => {
  const day = (number, files) =>
    answerTask("Do it.", {
      "task.toml": `[metadata]\ncreated_at = 2026-01-0${number}\nlanguage = "TS"\nrepository = "r/${number}"`,
      ...files,
    });
  const unsolved = { "solution/solve.sh": "" };
  const tasks = project.writeTasks("dated", {
    a: day(1, unsolved),
    b: day(2),
    c: day(3),
    d: day(4, unsolved),
    e: day(5),
  });
  const split = { by: "date", unit: "tasks", train: 1, validation: 1, test: 1 };
  const config = parseConfig({ tasks, split, sandbox: project.sandbox }, project.root);
  const store = openStore(project.home);
  const context = { home: project.home, store, environment: project.environment, emit() {} };
  const options = { kind: "bubblewrap", reuse: false };
  const suite = await admitForSplits(context, await loadSuite(config), config, options);
  await store.close();
  expect(suite.rejected).toMatchObject([{ id: "d" }]);
  expect(arrangeSplits(suite.tasks, config)).toMatchObject([
    { id: "b", split: "train", language: "typescript", repository: "r/2" },
    { id: "c", split: "validation" },
    { id: "e", split: "test" },
  ]);
});
