import { continueAsNew } from "@temporalio/workflow";
import type { EvolutionInput } from "../domain/workflow.js";
import { activities } from "./activities.js";
import { wakeQa } from "./ask-qa.js";
import { CoevolutionProtocol } from "./coevolution.js";
import { RunControl } from "./control.js";
import { runFinalTest } from "./final-test.js";
import { PaperProtocol } from "./paper.js";
import type { Protocol } from "./protocol.js";
import { AdaptiveProtocol } from "./race.js";

/** One run: a search under either protocol, the selection of a harness, and its test. */
export async function evolution(input: EvolutionInput, soFar?: never): Promise<void> {
  const { run, after, adaptive, grader } = input;
  const control = new RunControl(run, input.progress);
  control.finishRequested = input.finishRequested ?? false;

  await control.supervise(async () => {
    if (after && !soFar) await activities.untilEnded(run, after);
    const protocol: Protocol<unknown> = adaptive
      ? new AdaptiveProtocol({ ...input, adaptive }, control, soFar)
      : grader?.rounds
        ? new CoevolutionProtocol({ ...input, grader }, control, soFar)
        : new PaperProtocol(input, control, soFar);
    const goesOn = (): boolean => !control.finishRequested && protocol.hasWork;

    if (goesOn()) await control.whileSearching(() => protocol.advance());
    const selected = goesOn() ? undefined : await protocol.select();

    // The user may add rounds at any time until the test begins.
    await control.handlersFinished();
    if (!selected || goesOn()) {
      const { progress, finishRequested } = control;
      return continueAsNew({ ...input, progress, finishRequested }, protocol.state);
    }

    const { harness, round, roundsRun, qa } = selected;
    const last = input.testLastRound ? selected.last : undefined;
    await control.report({ phase: "testing", best: harness });
    await activities.concludeEvolution(run, {
      harness,
      last,
      qa,
      selectedRound: round,
      testRepeats: await runFinalTest(input, harness, last),
      stopReason: control.finishRequested
        ? `the user ended the search after ${roundsRun} of ${control.progress.rounds} rounds`
        : "all rounds were run",
    });
    if (input.hasQa) await wakeQa();
  });
}
