import type { Assignment, VerifyProbe } from "../domain/candidate.js";
import { allFinished } from "../domain/promises.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate } from "../domain/run.js";
import { needsSecondRun } from "../search/verify.js";
import { activities, throughPauses } from "./activities.js";

/** The inner loop: the optimizer works until it wants a probe, which is run, and so on. */
export async function candidate(assignment: Assignment): Promise<Candidate> {
  const { run, number } = assignment;
  for (let answered = 0; ; answered++) {
    const step = await throughPauses(run, () => activities.advanceOptimizer(assignment, answered));
    if (step.kind === "proposed") return { number, proposal: step.proposal };
    if (step.kind === "gave-up") return { number, failure: step.reason };
    const { probe } = step;
    if (probe.kind === "verify") await verify(assignment, probe);
    else await throughPauses(run, () => activities.runReplayProbe(assignment, probe));
  }
}

async function verify({ run, round, number }: Assignment, probe: VerifyProbe): Promise<void> {
  const arm = { purpose: purposes.probe(round, number, probe.number), harness: probe.harness };
  await allFinished(
    probe.tasks.map(async ({ task, passedBefore }) => {
      const first = await throughPauses(run, () =>
        activities.runEpisode(run, { ...arm, task, repeat: 0 }),
      );
      if (!probe.confirm || !needsSecondRun(passedBefore, first)) return;
      await throughPauses(run, () => activities.runEpisode(run, { ...arm, task, repeat: 1 }));
    }),
  );
}
