import { posix } from "node:path";
import { type FileEntry, textFile } from "../domain/files.js";
import { GRADER_LIMITS, type JudgedItem, type LabelledItem } from "../domain/grader.js";
import { gradeChanges } from "../grading/grade.js";
import type { Rubric } from "../grading/rubric.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Random } from "../search/random.js";
import { mutantsOf } from "./mutants.js";
import { outputIn } from "./outputs.js";

const DECISIONS = { pass: "pass", fail: "fail", error: "abstain" } as const;

type File = Extract<FileEntry, { kind: "file" }>;
type Trial = Pick<LabelledItem, "output" | "label" | "reason" | "group">;

/**
 * Runs a task's own tests on mutants of its reference solution, and on the user's labelled
 * solutions. Each stands in for the largest text file that the reference solution writes.
 */
export async function tryWrongSolutions(
  bench: TaskBench,
  rubric: Rubric,
  wanted: { mutants: number; labelled: readonly LabelledItem[]; random: Random },
): Promise<JudgedItem[]> {
  const { id: task, family, files } = bench.task;
  if (rubric.mode === "in-place" || files.solution.length === 0) return [];
  const solved = await bench.inWorkspace({ gradedInPlace: false }, async (workspace) => {
    await bench.applySolution(workspace.sandbox);
    return workspace.changesFrom(rubric.manifest, rubric.room);
  });
  const [target] = solved.written
    .filter((entry): entry is File => entry.kind === "file" && !entry.content.includes(0))
    .filter(({ content }) => content.length <= GRADER_LIMITS.outputCharacters)
    .sort((a, b) => b.content.length - a.content.length);
  if (!target) return [];

  const original = await bench.inWorkspace({ gradedInPlace: false }, async ({ sandbox }) => {
    const { dir, base } = posix.parse(posix.join(sandbox.workdir, target.path));
    return outputIn(await sandbox.download(dir), base) ?? "";
  });
  const trials: Trial[] = [];
  for (const { text, change } of mutantsOf(target.content.toString(), original, wanted.random)) {
    if (trials.length === wanted.mutants) break;
    trials.push({ output: text, label: "fail", reason: change, group: "mutants" });
  }
  trials.push(...wanted.labelled.map((item) => ({ ...item, group: item.group ?? "labelled" })));

  const judged: JudgedItem[] = [];
  for (const { output, label, reason, group } of trials) {
    const standIn = textFile(target.path, output, target.mode);
    const written = solved.written.map((entry) => (entry === target ? standIn : entry));
    const grade = await gradeChanges(bench, rubric, { ...solved, written });
    const said = [{ detector: "tests", why: grade.reason ?? grade.errors.at(-1) ?? "" }];
    const verdict = {
      decision: DECISIONS[grade.outcome],
      fired: grade.outcome === "fail" ? said : [],
      abstained: grade.outcome === "error" ? said : [],
    };
    judged.push({ task, family, output, label, reason, group, verdict });
  }
  return judged;
}
