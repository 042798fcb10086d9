/** Solutions to MBPP's tasks, labelled by the hidden tests. */
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { textFile } from "../../src/domain/files.js";
import type { Label } from "../../src/domain/grader.js";
import { seedFrom } from "../../src/domain/hash.js";
import type { Task } from "../../src/domain/task.js";
import { mutantsOf } from "../../src/graders/mutants.js";
import { outputIn } from "../../src/graders/outputs.js";
import { type BenchOptions, TaskBench } from "../../src/grading/task-bench.js";
import { seededRandom } from "../../src/search/random.js";

const FILE = "solution.py";
const MUTANTS_TRIED = 4;
const TEST_SECONDS = 5;

export type Solution = { task: string; output: string; label: Label; group: "model" | "mutants" };

export class Labeller {
  private readonly limit = pLimit(availableParallelism());

  constructor(private readonly options: BenchOptions) {}

  /** The model's solutions that pass, or that run and give a wrong result. */
  async ofModel(tasks: readonly Task[], samples: ReadonlyMap<string, string>): Promise<Solution[]> {
    const found = await this.limit.map(tasks, async (task): Promise<Solution[]> => {
      const output = samples.get(task.id);
      const label = output && (await this.label(task, output));
      return label ? [{ task: task.id, output, label, group: "model" }] : [];
    });
    return found.flat();
  }

  /** A reference solution and one wrong mutant of it, for each of the first tasks that have one. */
  async ofMutants(tasks: readonly Task[], pairs: number): Promise<Solution[]> {
    const solutions: Solution[] = [];
    for (let next = 0; solutions.length < 2 * pairs && next < tasks.length; ) {
      const batch = tasks.slice(next, next + pairs - solutions.length / 2);
      next += batch.length;
      solutions.push(...(await this.limit.map(batch, (task) => this.pairFor(task))).flat());
    }
    return solutions;
  }

  private async pairFor(task: Task): Promise<Solution[]> {
    const reference = outputIn(task.files.solution, FILE) ?? "";
    const prompt = outputIn(task.files.environment, FILE) ?? "";
    const mutants = [...mutantsOf(reference, prompt, seededRandom(seedFrom(task.id)))];
    for (const { text } of mutants.slice(0, MUTANTS_TRIED)) {
      if ((await this.label(task, text)) !== "fail") continue;
      if ((await this.label(task, reference)) !== "pass") return [];
      return [
        { task: task.id, output: reference, label: "pass", group: "mutants" },
        { task: task.id, output: text, label: "fail", group: "mutants" },
      ];
    }
    return [];
  }

  /** Nothing, if it does not parse, raises an error of its own or hangs. */
  private async label(task: Task, output: string): Promise<Label | undefined> {
    const verifier = { ...task.verifier, timeoutSeconds: TEST_SECONDS };
    const bench = new TaskBench({ ...task, verifier }, this.options);
    const changes = { written: [textFile(FILE, output)], deleted: [] };
    const { outcome, log } = await bench.verify(changes);
    if (outcome === "pass") return "pass";
    return log.includes("FAILED check - AssertionError") ? "fail" : undefined;
  }
}
