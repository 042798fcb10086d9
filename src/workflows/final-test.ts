import { testArms } from "../domain/purpose.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { looksOf } from "../search/sequential.js";
import { activities } from "./activities.js";
import { evaluate, positions } from "./evaluation.js";
import { measureGrader } from "./grader.js";

/** Runs fresh episodes on the test split, never forks, and says how many repeats it took. */
export async function runFinalTest(
  { run, concurrency, repeats, sizes, initialHarness, adaptive, grader }: EvolutionInput,
  selected: string,
  last: string | undefined,
): Promise<number> {
  const arms = testArms(initialHarness, selected, last);
  const tasks = positions(sizes.train + sizes.validation, sizes.test + sizes.ood);
  const looks = looksOf(repeats, { stopsEarly: adaptive !== undefined, arms: arms.length });
  let done = 0;
  for (const look of looks) {
    await evaluate({ run, concurrency, arms, tasks, firstRepeat: done, repeats: look - done });
    done = look;
    if (look !== looks.at(-1) && (await activities.testMayStop(run, selected, look))) break;
  }
  if (grader) await measureGrader(run);
  return done;
}
