import { dirname } from "node:path";
import { afterAll, expect } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { changesToCarry } from "../../src/grading/carry.js";
import { gradeChanges, gradeInPlace } from "../../src/grading/grade.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { packTree, unpackTree } from "../../src/sandbox/archive.js";
import { admit } from "../../src/tasks/admission.js";
import { makeTask, testProvider } from "./sandboxes.js";

export const NODE = dirname(dirname(process.execPath));
const usual = await testProvider("bubblewrap", { toolchains: [NODE] });
afterAll(() => usual.dispose());

const treeOf = (files) =>
  Object.entries(files).map(([path, text]) =>
    textFile(path, text, text.startsWith("#!") ? 0o755 : 0o644),
  );

/** A task whose reward is the status of `check`, unless `tests` has a `test.sh` of its own. */
export function harborTask({ environment = {}, tests = {}, check = "", solve }) {
  const script = `(${check})\necho $(($? == 0)) > /logs/verifier/reward.txt\n`;
  const files = {
    environment: treeOf(environment),
    tests: treeOf({ "test.sh": script, ...tests }),
    solution: solve ? treeOf({ "solve.sh": solve }) : [],
  };
  return makeTask({ files });
}

/** Admits a task. `attempt` grades what a command leaves, as an episode's work is graded. */
export async function admitTask(task, provider = usual) {
  const options = { provider, settings: provider.settings, allowedVariables: {} };
  const bench = new TaskBench(task, options);
  const admission = await admit(bench, false);
  expect(admission).toEqual({ rubric: expect.anything() });
  const { rubric } = admission;
  const gradedInPlace = rubric.mode === "in-place";
  const attempt = (command) =>
    bench.inWorkspace({ gradedInPlace }, async (workspace) => {
      expect(await workspace.sandbox.run(command, 60)).toMatchObject({ exitCode: 0 });
      if (gradedInPlace) return gradeInPlace(bench, rubric, workspace);
      const read = (room) => workspace.changesFrom(rubric.manifest, room);
      const changes = await changesToCarry(bench, rubric, read);
      const stored = await packTree(changes.written);
      const written = await unpackTree(stored);
      const grade = await gradeChanges(bench, rubric, { ...changes, written });
      return { ...grade, storedBytes: stored.length };
    });
  return { bench, rubric, attempt };
}
