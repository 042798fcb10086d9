import { executeChild } from "@temporalio/workflow";
import { type Assignment, SELF_UPDATE } from "../domain/candidate.js";
import { allFinished } from "../domain/promises.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate } from "../domain/run.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { activities, child } from "./activities.js";
import type { RunControl } from "./control.js";
import { diagnosis } from "./diagnosis.js";
import { positions } from "./evaluation.js";
import { candidate, selfUpdate } from "./optimizer.js";

/** The optimizer's share of a round, under either protocol: from the evidence to the candidates. */
export async function gatherProposals(
  { run, candidates, selfEvolution }: EvolutionInput,
  control: RunControl,
  start: Pick<Assignment, "round" | "parent" | "sweptInRound">,
): Promise<Candidate[]> {
  const { round } = start;
  if (start.sweptInRound === round) {
    await control.report({ round, phase: "diagnosing" });
    await executeChild(diagnosis, { ...child(`diagnosis/${round}`), args: [run, round] });
  }

  let optimizer = await activities.optimizerInUse(run);
  // The last round's self-update waits until now, when the evidence shows what its edit did.
  if (selfEvolution && round > 1) {
    await control.report({ phase: "self-updating" });
    await executeChild(selfUpdate, {
      ...child(purposes.selfUpdate(round - 1)),
      args: [{ ...start, run, optimizer, number: SELF_UPDATE }],
    });
    optimizer = await activities.optimizerInUse(run);
  }

  await control.report({ phase: "proposing" });
  const proposed = await allFinished(
    positions(1, candidates).map((number) =>
      executeChild(candidate, {
        ...child(purposes.candidate(round, number)),
        args: [{ ...start, run, optimizer, number }],
      }),
    ),
  );
  await activities.judgeOptimizer(run, { round, optimizer });
  return proposed;
}
