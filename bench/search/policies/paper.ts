/** The `paper` protocol's decisions, in the phases of its workflow. Each phase waits for the last. */
import type { Outcome } from "../../../src/domain/comparison.js";
import type { Candidate } from "../../../src/domain/run.js";
import * as paper from "../../../src/search/paper.js";
import { named, sample } from "../draws.js";
import { ROUNDS, type Simulator } from "../simulator.js";
import type { Harness } from "../world.js";

const PREDICTED_FIXES = 4;

export function paperPolicy(simulator: Simulator): Harness {
  const { world } = simulator;
  let head = world.initial;
  let validation = sweep(simulator, head, world.validation);
  const standings = [standingOf(0, head, validation)];
  for (let round = 1; round <= ROUNDS; round++) {
    // No episode errs here, so every round keeps a winner and the next needs a training sweep.
    const training = { tasks: world.train, outcomes: sweep(simulator, head, world.train) };
    head = screen(simulator, training, propose(simulator, round, head, training));
    validation = validate(simulator, head, validation);
    standings.push(standingOf(round, head, validation));
  }
  const contenders = paper.finalists(standings);
  const harnesses = contenders.map(({ harness }) => world.harness(harness));
  const selected = paper.selectFinalist(contenders, simulator.sweep(harnesses, world.validation));
  return selected ? world.harness(selected.harness) : world.initial;
}

function propose(
  simulator: Simulator,
  round: number,
  parent: Harness,
  { tasks, outcomes }: paper.Sweep,
): Candidate[] {
  const proposed = simulator.proposeRound(parent);
  simulator.clock.run();
  const failing = tasks.filter((_, index) => outcomes[index] === "fail");
  return proposed.map(({ edit, harness }, index) => ({
    number: index + 1,
    proposal: {
      harness: harness.id,
      summary: "",
      edit: { description: "", fingerprint: harness.id },
      // Predicting the tasks that it overfits would only mislead the screening.
      expectedFixes: sample(named(edit.idea.key, harness.id), failing, PREDICTED_FIXES),
      risks: [],
      verifiedFixes: [],
      studied: [],
      baseRound: round - 1,
    },
  }));
}

function screen(simulator: Simulator, training: paper.Sweep, proposed: Candidate[]): Harness {
  const { world } = simulator;
  const entrants = paper.distinctProposals(proposed);
  const tasks = paper.screeningTasks(
    training,
    entrants.map(({ expectedFixes }) => expectedFixes),
  );
  const sweeps = simulator.sweep(
    entrants.map(({ harness }) => world.harness(harness)),
    tasks,
  );
  const screened = entrants.map(({ number, ...proposal }, index) => ({
    number,
    proposal,
    screening: paper.scoreScreening(training, { tasks, outcomes: sweeps[index] ?? [] }),
  }));
  return world.harness(paper.pickWinner(screened, tasks.length)?.proposal?.harness ?? "");
}

function validate(simulator: Simulator, harness: Harness, before: Outcome[]): Outcome[] {
  const tasks = simulator.world.validation;
  const after = sweep(simulator, harness, tasks);
  const flipped = paper.findFlips(before, after).map((index) => tasks[index] as number);
  return paper.confirmFlips(before, after, sweep(simulator, harness, flipped));
}

function sweep(simulator: Simulator, harness: Harness, tasks: readonly number[]): Outcome[] {
  return simulator.sweep([harness], tasks).flat();
}

function standingOf(round: number, { id }: Harness, validation: Outcome[]): paper.Standing {
  return { round, harness: id, passed: validation.filter((outcome) => outcome === "pass").length };
}
