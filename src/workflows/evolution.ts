import { ApplicationFailure, continueAsNew } from "@temporalio/workflow";
import { purposes, testArms } from "../domain/purpose.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { finalists, type Standing, selectFinalist, summarizeValidation } from "../search/paper.js";
import { activities } from "./activities.js";
import { RunControl } from "./control.js";
import { evaluate, positions } from "./evaluation.js";
import { playRound, type Search } from "./round.js";
import { Sweeper } from "./sweeper.js";

/** One run, from the initial harness to a verdict. Each round has a history of its own. */
export async function evolution(input: EvolutionInput, soFar?: Search): Promise<void> {
  const control = new RunControl(input.run, input.progress);
  const sweeper = new Sweeper(input);

  await control.supervise(async () => {
    const { after } = input;
    if (after && !soFar) await activities.untilEnded(input.run, after);
    const next = (): Promise<Search> =>
      soFar ? playRound(input, control, soFar) : measureInitialHarness(input, control, sweeper);
    const roundsRemain = (search?: Search): boolean =>
      !control.finishRequested && (search?.round ?? -1) < control.progress.rounds;

    const search = (roundsRemain(soFar) && (await control.whileSearching(next))) || soFar;
    const standings = search?.standings ?? [];
    const rechecked = roundsRemain(search)
      ? undefined
      : await control.whileSearching(() => select(control, sweeper, standings));

    // The user may add rounds at any time until the test begins.
    await control.handlersFinished();
    if (roundsRemain(search)) {
      await continueAsNew<typeof evolution>({ ...input, progress: control.progress }, search);
    }

    const initial = { round: 0, harness: input.initialHarness };
    const selected = rechecked ?? finalists(standings)[0] ?? initial;
    await control.report({ phase: "testing", best: selected.harness });
    const last = input.testLastRound ? (search?.head ?? initial).harness : undefined;
    await runFinalTest(input, selected.harness, last);
    await activities.concludeEvolution(input.run, {
      harness: selected.harness,
      last,
      selectedRound: selected.round,
      stopReason: control.finishRequested
        ? `the user ended the search after ${search?.round ?? 0} of ${control.progress.rounds} rounds`
        : "all rounds were run",
    });
  });
}

async function measureInitialHarness(
  { run, initialHarness: harness }: EvolutionInput,
  control: RunControl,
  sweeper: Sweeper,
): Promise<Search> {
  await control.report({ phase: "validating" });
  const swept = await sweeper.one({ purpose: purposes.validation(0), harness }, sweeper.validation);
  if (swept.outcomes.every((outcome) => outcome === "error")) {
    throw ApplicationFailure.nonRetryable(
      `No episode of the initial harness got a verdict. \`pawl episodes ${run}\` gives the causes.`,
    );
  }
  const validation = summarizeValidation(undefined, swept.outcomes, { ...swept, flips: 0 });
  await activities.saveRound(run, { round: 0, harness, candidates: [], validation });
  return {
    round: 0,
    head: { round: 0, harness, validation: swept.outcomes },
    standings: [{ round: 0, harness, passed: validation.passed }],
  };
}

/** The best two rounds get a fresh validation sweep, since the best score is partly luck. */
async function select(
  control: RunControl,
  sweeper: Sweeper,
  standings: readonly Standing[],
): Promise<Standing | undefined> {
  const contenders = finalists(standings);
  if (contenders.length < 2) return contenders[0];
  await control.report({ phase: "selecting" });
  const arms = contenders.map(({ round, harness }) => ({
    purpose: purposes.selection(round),
    harness,
  }));
  const rechecks = await sweeper.all(arms, sweeper.validation);
  return selectFinalist(
    contenders,
    rechecks.map(({ outcomes }) => outcomes),
  );
}

async function runFinalTest(input: EvolutionInput, selected: string, last?: string): Promise<void> {
  const { run, concurrency, repeats, sizes, initialHarness } = input;
  await evaluate({
    run,
    concurrency,
    repeats,
    arms: testArms(initialHarness, selected, last),
    tasks: positions(sizes.train + sizes.validation, sizes.test + sizes.ood),
  });
}
