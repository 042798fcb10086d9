import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { underHarbor, underPawl } from "../../bench/harbor/runners.js";
import { COVERING_TASKS, instantReply, writeTasks } from "../../bench/harbor/tasks.js";
import { serveJson } from "../../bench/support.js";
import { answerTask, createProject } from "../support/project.js";
import { testImage } from "../support/sandboxes.js";

const project = createProject("docker");
afterAll(() => project.dispose());

it("gives Harbor's rewards on tasks that cover its format", async () => {
  const model = await serveJson(instantReply);
  const job = { tasks: join(project.root, "covering"), baseUrl: model.baseUrl, concurrency: 4 };
  await writeTasks(job.tasks, testImage(), COVERING_TASKS);
  const [ours, theirs] = await Promise.all([
    underPawl(job, project.pawl),
    underHarbor(job, project.root),
  ]).finally(model.close);
  expect(ours).toEqual(theirs);
  expect(Object.values(ours).filter((reward) => reward === 1)).toHaveLength(COVERING_TASKS / 2);
  expect(new Set(Object.values(ours))).toEqual(new Set([1, 0.5, 0, null]));
});

it("names what a Dockerfile needs and cannot have", async () => {
  const built = (lines) =>
    answerTask("Do it.", { "environment/Dockerfile": `FROM ${testImage()}\n${lines}\n` });
  const tasks = project.writeTasks("refused", {
    a: built("RUN --mount=type=cache,target=/cache true"),
    b: built("RUN echo 'curl: (6) Could not resolve host'; false"),
  });
  const { rejected } = await project.pawl.checkTasks(tasks, { tasks, sandbox: project.sandbox });
  expect(rejected.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("BuildKit's syntax (--mount)"),
    expect.stringContaining("list `setup` under sandbox.network"),
  ]);
});
