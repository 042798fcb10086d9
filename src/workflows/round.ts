import type { Outcome } from "../domain/comparison.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate } from "../domain/run.js";
import type { EvolutionInput } from "../domain/workflow.js";
import * as paper from "../search/paper.js";
import { activities } from "./activities.js";
import { checkHarness } from "./ask-qa.js";
import type { RunControl } from "./control.js";
import { gatherProposals } from "./proposals.js";
import { Sweeper } from "./sweeper.js";

/** All that one round hands to the next. */
export type Search = {
  /** The last finished round. */
  round: number;
  /** The harness that was kept last. */
  head: { round: number; harness: string; validation: Outcome[] };
  training?: Training;
  /** The rounds that can be selected. */
  standings: paper.Standing[];
};

type Training = { round: number; harness: string; outcomes: Outcome[] };

/** One round of the `paper` protocol. */
export async function playRound(
  input: EvolutionInput,
  control: RunControl,
  search: Search,
): Promise<Search> {
  const round = search.round + 1;
  const sweeper = new Sweeper(input);
  const { head } = search;

  await control.report({ round, phase: "training" });
  const training = await sweepTraining(sweeper, search, round);

  const parent = { harness: head.harness, round: head.round };
  const proposed = await gatherProposals(input, control, {
    round,
    parent,
    sweptInRound: training.round,
  });

  await control.report({ phase: "screening" });
  const { candidates, pickWinner } = await screen(sweeper, round, training, proposed);

  const discard = async (discarded: string): Promise<Search> => {
    await activities.saveRound(input.run, { round, harness: head.harness, candidates, discarded });
    return { ...search, round, training };
  };
  let winner = pickWinner([]);
  if (!winner) return discard("no candidate had an edit that could be screened");
  // QA reads the edits from the store. A cheat that it confirms gives way to the next best.
  if (input.hasQa) await discard("its winner has not been validated");
  const cheats: Candidate[] = [];
  while (winner?.proposal) {
    const request = { kind: "round", round, harness: winner.proposal.harness } as const;
    if (!(await checkHarness(input, request))?.barred) break;
    cheats.push(winner);
    winner = pickWinner(cheats);
  }
  if (!winner?.proposal) return discard("QA confirmed that every candidate cheats");

  await control.report({ phase: "validating" });
  const { harness } = winner.proposal;
  const validated = await validate(sweeper, round, harness, head.validation);
  if (!validated) return discard("too few validation episodes got a verdict");

  // The protocol keeps even a harmful winner. Selection, at the end, can pass it over.
  const { validation, outcomes } = validated;
  const effect = await activities.measureEdit(
    input.run,
    { purpose: purposes.validation(head.round), harness: head.harness },
    { purpose: purposes.validation(round), harness },
  );
  const edit = { description: winner.proposal.edit.description, ...effect };
  await activities.saveRound(input.run, {
    round,
    harness,
    candidates,
    winner: winner.number,
    validation,
    edit,
  });
  const entry = paper.isSelectable(validation)
    ? [{ round, harness, passed: validation.passed }]
    : [];
  const standings = [...search.standings, ...entry];
  await control.report({ best: paper.finalists(standings)[0]?.harness ?? input.initialHarness });
  return { round, training, standings, head: { round, harness, validation: outcomes } };
}

async function sweepTraining(sweeper: Sweeper, search: Search, round: number): Promise<Training> {
  const { training, head } = search;
  if (
    training &&
    !paper.needsTrainingSweep(training.harness !== head.harness, round - training.round)
  ) {
    return training;
  }
  const { harness } = head;
  const { outcomes } = await sweeper.one(
    { purpose: purposes.train(round), harness },
    sweeper.train,
  );
  return { round, harness, outcomes };
}

async function screen(
  sweeper: Sweeper,
  round: number,
  { outcomes }: Training,
  proposed: readonly Candidate[],
): Promise<{
  candidates: Candidate[];
  pickWinner(without: readonly Candidate[]): Candidate | undefined;
}> {
  const training = { tasks: sweeper.train, outcomes };
  const entrants = paper.distinctProposals(proposed);
  const tasks = paper.screeningTasks(
    training,
    entrants.map(({ expectedFixes }) => expectedFixes),
  );
  const sweeps = await sweeper.all(
    entrants.map(({ number, harness }) => ({
      purpose: purposes.screening(round, number),
      harness,
    })),
    tasks,
  );
  const candidates = proposed.map((entry) => {
    const sweep = sweeps[entrants.findIndex(({ number }) => number === entry.number)];
    return sweep ? { ...entry, screening: paper.scoreScreening(training, sweep) } : entry;
  });
  return {
    candidates,
    pickWinner: (without): Candidate | undefined =>
      paper.pickWinner(
        candidates.filter((entry) => !without.includes(entry)),
        tasks.length,
      ),
  };
}

async function validate(
  sweeper: Sweeper,
  round: number,
  harness: string,
  before: readonly Outcome[],
): Promise<{ validation: paper.Validation; outcomes: Outcome[] } | undefined> {
  const after = await sweeper.one(
    { purpose: purposes.validation(round), harness },
    sweeper.validation,
  );
  if (!paper.hasEnoughVerdicts(before, after.outcomes)) return undefined;

  const flipped = paper
    .findFlips(before, after.outcomes)
    .map((index) => sweeper.validation[index] as number);
  const reruns = await sweeper.one({ purpose: purposes.rerun(round), harness }, flipped);
  const outcomes = paper.confirmFlips(before, after.outcomes, reruns.outcomes);
  const counts = { flips: flipped.length, harnessErrors: after.harnessErrors };
  return { outcomes, validation: paper.summarizeValidation(before, outcomes, counts) };
}
