import { type BuildSpec, buildKeys, type Iteration, iterationSchema } from "../domain/build.js";
import type { Store } from "../store/store.js";

export type BuildStatus = { branch: string; base: string; iterations: Iteration[] };

export async function buildStatus(
  { diagnoses }: Store,
  run: string,
  { branch, base }: BuildSpec,
): Promise<BuildStatus> {
  const iterations = await diagnoses.under(run, buildKeys.iterations, iterationSchema);
  return { branch, base, iterations: iterations.sort((a, b) => a.iteration - b.iteration) };
}
