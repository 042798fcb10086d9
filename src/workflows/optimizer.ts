import type { Assignment, OptimizerStep, Probe, VerifyProbe } from "../domain/candidate.js";
import { allFinished } from "../domain/promises.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate } from "../domain/run.js";
import { needsSecondRun } from "../search/verify.js";
import { activities, throughPauses } from "./activities.js";

/** The inner loop: the optimizer edits the executor's harness, checks its edit, and proposes it. */
export function candidate(assignment: Assignment): Promise<Candidate> {
  return converse(assignment, (answeredProbes) =>
    activities.advanceCandidate({ assignment, answeredProbes }),
  );
}

/** The outer loop: the optimizer edits its own harness, which must pass a check and a trial run. */
export async function selfUpdate(assignment: Assignment): Promise<void> {
  await converse(assignment, (answeredProbes) =>
    activities.advanceSelfUpdate({ assignment, answeredProbes }),
  );
}

/** The optimizer works until it or its code wants a probe, which is run, and so on to its end. */
async function converse<End>(
  assignment: Assignment,
  advance: (answeredProbes: number) => Promise<OptimizerStep<End> | "paused">,
): Promise<End> {
  for (let answered = 0; ; ) {
    const step = await throughPauses(assignment.run, () => advance(answered));
    if ("end" in step) return step.end;
    if ("probe" in step) {
      await runProbe(assignment, step.probe);
      answered += 1;
    } else await activities.untilCalled(assignment, step.awaitsTurn);
  }
}

function runProbe(assignment: Assignment, probe: Probe): Promise<unknown> {
  const { run } = assignment;
  switch (probe.kind) {
    case "verify":
      return verify(assignment, probe);
    case "replay":
      return throughPauses(run, () => activities.runReplayProbe(assignment, probe));
    case "trial":
      return throughPauses(run, () => activities.runTrial(assignment, probe));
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
