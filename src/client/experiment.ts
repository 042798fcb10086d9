import { z } from "zod";
import { type Config, roundsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { runIdSchema } from "../domain/run.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext, PawlEvent } from "./context.js";
import { type Design, resolveDesign } from "./designs.js";
import { openHarness } from "./harnesses.js";
import { launch, newRunId, type PlannedRun, planRun, requireFreeId } from "./start.js";

const MAX_RUNS = 1000;

export type ExperimentOptions = {
  id?: string | undefined;
  /** How many, counting up from the configured seed. */
  seeds?: number | undefined;
  /** In place of the configured number. */
  rounds?: number | undefined;
  /** Only these of the design's cells. */
  cells?: string[] | undefined;
  /** Runs at work at once. The rest wait their turn. */
  parallel?: number | undefined;
};

const countsSchema = z.object({
  seeds: z.int().min(1, "expected 1 or more").default(3),
  parallel: z.int().min(1, "expected 1 or more").default(1),
  rounds: roundsSchema.optional(),
});

/** Checks every run of the matrix, and only then creates them. Each is an ordinary durable run. */
export async function startExperiment(
  context: ClientContext,
  design: string | Design,
  { config, directory }: { config: Config; directory: string },
  options: ExperimentOptions,
): Promise<string> {
  const id = parseWith(runIdSchema, options.id ?? newRunId("experiment"), "id");
  await requireFreeId(context, id);
  const {
    seeds,
    parallel,
    rounds = config.rounds,
  } = parseWith(countsSchema, options, "experiment");
  const cells = await resolveDesign(
    design,
    { ...config, rounds },
    { only: options.cells, directory },
  );
  if (cells.length * seeds > MAX_RUNS) {
    throw new InputError(`An experiment has at most ${MAX_RUNS} runs, of cells times seeds.`);
  }

  const said = new Set<string>();
  const emit = (event: PawlEvent): void => {
    if (event.kind === "estimate" || (event.kind === "notice" && said.has(event.text))) return;
    if (event.kind === "notice") said.add(event.text);
    context.emit(event);
  };
  const planned: PlannedRun[] = [];
  // Seed by seed, so that an experiment which is cut short has compared its cells evenly.
  for (let seed = config.seed; seed < config.seed + seeds; seed++) {
    for (const [cell, settings] of cells) {
      const position = planned.length;
      const { files, ruleOrder } = await openHarness({ ...context, emit }, settings);
      const run = await planRun(
        { ...context, emit },
        {
          kind: "evolution",
          id: `${id}.${cell}.${seed}`,
          config: { ...settings, seed, testLastRound: true },
          harnesses: [files],
          ruleOrder,
          experiment: { id, cell, position, after: planned[position - parallel]?.id },
        },
      );
      planned.push(run);
    }
  }
  const episodes = planned.reduce((sum, { spec }) => sum + spec.estimatedEpisodes, 0);
  context.emit({
    kind: "notice",
    text: `Starting ${id}: ${planned.length} runs, ${parallel} at a time, with about ${episodes.toLocaleString("en-US")} episodes in all.`,
  });
  await launch(context, planned);
  return id;
}
