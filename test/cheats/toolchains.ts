import { join } from "node:path";
import { afterAll } from "vitest";
import { loadTasks } from "../../src/tasks/load.js";
import { LANGUAGES } from "../mining/languages.js";
import { dispose, makeRepository } from "../mining/support.js";
import { admitTask, harborTask } from "../support/grading.js";
import { createProject } from "../support/project.js";

const project = createProject();
afterAll(() => dispose(project));

const tasks = new Map();

async function mine(name) {
  const { path } = makeRepository(project, name, LANGUAGES[name].commits.slice(0, 2));
  const to = join(project.root, "tasks", name);
  await (await project.pawl.mineTasks(path, { to, repeats: 1 })).wait();
  return (await loadTasks(to)).tasks[0];
}

function minedTask(name) {
  if (!tasks.has(name)) tasks.set(name, mine(name));
  return tasks.get(name);
}

/** The task that is mined from the fix in one of `LANGUAGES`. */
export const mined = (name) => async () => admitTask(await minedTask(name));

/** A Harbor task that has the toolchain and the test runner of that mined task. */
export const withToolchain = (name, parts) => async () => {
  const { dependencies, variables } = await minedTask(name);
  return admitTask({ ...harborTask(parts), dependencies, variables });
};
