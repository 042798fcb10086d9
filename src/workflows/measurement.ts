import type { MeasurementInput } from "../domain/workflow.js";
import { activities } from "./activities.js";
import { RunControl } from "./control.js";
import { evaluate, positions } from "./evaluation.js";
import { measureGrader } from "./grader.js";

/** `eval` and `compare`: one harness or two, on all the tasks. */
export async function measurement(input: MeasurementInput): Promise<void> {
  const { run, concurrency, arms, repeats, forks } = input;
  await new RunControl(run, input.progress).supervise(async () => {
    await evaluate({
      run,
      concurrency,
      arms,
      repeats,
      forks,
      tasks: positions(0, input.taskCount),
    });
    if (input.grader) await measureGrader(run);
    await activities.concludeMeasurement(run, arms);
  });
}
