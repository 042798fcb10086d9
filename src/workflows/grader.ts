import { executeChild } from "@temporalio/workflow";
import type { RunInput } from "../domain/workflow.js";
import { activities, child, throughPauses } from "./activities.js";
import { RunControl } from "./control.js";

/** `grader evolve`, and with no rounds `grader check`. It stops early once every anchor is right. */
export async function graderEvolution(input: RunInput): Promise<void> {
  const { run } = input;
  const control = new RunControl(run, input.progress);
  await control.supervise(async () => {
    await control.whileSearching(async () => {
      let mistakes = Infinity;
      for (let round = 1; round <= control.progress.rounds && mistakes > 0; round++) {
        await control.report({ round, phase: "evolving the grader" });
        mistakes = await playGraderRound(run, round);
        await activities.adoptGrader(run);
      }
    });
    await control.report({ phase: "testing" });
    await measureGrader(run);
    await activities.concludeRun(run, { state: "completed", grader: "measured" });
  });
}

/** Says how many anchors the round's grader gets wrong. */
export async function graderRound(run: string, round: number): Promise<number> {
  const clusters = await throughPauses(run, () => activities.findMistakes(run, round));
  // In turn, so that the model knows what it has offered already.
  for (let cluster = 0; cluster < clusters; cluster++) {
    await throughPauses(run, () => activities.writeDetectors(run, round, cluster));
  }
  return throughPauses(run, () => activities.selectGrader(run, round));
}

export function playGraderRound(run: string, round: number): Promise<number> {
  return executeChild(graderRound, { ...child(`grader/${round}`), args: [run, round] });
}

export async function measureGrader(run: string): Promise<void> {
  await throughPauses(run, () => activities.measureGrader(run));
}
