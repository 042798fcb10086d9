import { coevolutionSchema } from "../domain/grader-settings.js";
import type { MiningInput } from "../domain/mining.js";
import { purposes, SIDES } from "../domain/purpose.js";
import { qaOf } from "../domain/qa.js";
import { type Progress, type RunSpec, splitSizes } from "../domain/run.js";
import { MS_PER_MINUTE } from "../domain/time.js";
import type {
  BuildInput,
  EvolutionInput,
  MeasurementInput,
  QaInput,
  RunInput,
} from "../domain/workflow.js";
import type { Store } from "../store/store.js";

/** A watch's tasks fall due one by one, so it looks more often than its period. */
const LOOKS_PER_PERIOD = 10;

type Input = RunInput | EvolutionInput | MeasurementInput | MiningInput | BuildInput | QaInput;

/** Which workflow a stored run is, and what it starts from. */
export async function describeStart(
  { runs }: Store,
  run: string,
  spec: RunSpec,
  progress: Progress,
): Promise<[string, Input]> {
  const { kind, config, harnesses, repeats, mining, build, qa } = spec;
  if (qa) {
    const wakeEveryMs = (qa.everyMinutes * MS_PER_MINUTE) / (qa.subject ? 1 : LOOKS_PER_PERIOD);
    return [kind, { run, progress, wakeEveryMs }];
  }
  if (build)
    return [kind, { run, progress, branch: build.branch, commit: build.base, iteration: 0 }];

  const grader = config.grader && coevolutionSchema.parse(config.grader);
  const common = { run, repeats, progress, grader, concurrency: config.concurrency };
  if (kind === "grader") return ["graderEvolution", common];
  if (mining) {
    const { limit, concurrency, history } = mining;
    const done = { examined: 0, admitted: 0 };
    return [kind, { ...common, limit, concurrency, commits: history.commits, done }];
  }
  const tasks = await runs.tasks(run);
  if (kind === "evolution") {
    const { candidates, selfEvolution, testLastRound } = config;
    return [
      kind,
      {
        ...common,
        candidates,
        selfEvolution,
        testLastRound,
        adaptive: spec.adaptive,
        hasQa: await runs.has(qaOf(run)),
        after: spec.experiment?.after,
        initialHarness: harnesses[0],
        sizes: splitSizes(tasks),
      },
    ];
  }
  const arms = harnesses.map((harness, side) => ({
    harness,
    purpose:
      kind === "ablate"
        ? purposes.ablate(side)
        : kind === "eval"
          ? purposes.eval
          : purposes.compare(SIDES[side] ?? "candidate"),
  }));
  return ["measurement", { ...common, arms, forks: spec.forks ?? false, taskCount: tasks.length }];
}
