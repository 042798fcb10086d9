import { judgePredictions, type Prediction, surveysUpTo } from "../../diagnosis/audit.js";
import type { Outcome } from "../../domain/comparison.js";
import { InputError } from "../../domain/errors.js";
import { purposes } from "../../domain/purpose.js";
import type { Candidate, Round } from "../../domain/run.js";
import { diffHarnesses } from "../../harness/diff.js";
import type { Store } from "../../store/store.js";
import { TrainingView } from "../../store/training-view.js";
import { parentOf } from "../kept-edits.js";
import { actionsIn, type OptimizerAction } from "../oversight.js";

const PROBE_TOOLS = ["verify", "replay", "perturb", "test_hypothesis"];

export type ProbeRecord = Omit<OptimizerAction, "conversation" | "purpose">;

export type CandidateDetail = {
  round: Round;
  candidate: Candidate;
  diff: string;
  prediction: Prediction | undefined;
  probes: ProbeRecord[];
  /** The episodes that its `verify` probes ran. */
  verified: { id: string; task: string; outcome: Outcome | undefined }[];
  /** The optimizer's conversation, which opens as an episode. */
  conversation: string | undefined;
};

export async function readCandidate(
  store: Store,
  run: string,
  roundNumber: number,
  number: number,
): Promise<CandidateDetail> {
  const { runs, episodes, content } = store;
  const rounds = await runs.rounds(run);
  const round = rounds[roundNumber];
  const candidate = round?.candidates.find((other) => other.number === number);
  if (!round || !candidate) {
    throw new InputError(
      `Run ${run} has no candidate ${roundNumber}.${number}. \`pawl status ${run}\` lists its rounds.`,
    );
  }
  const view = new TrainingView(store, run, await runs.tasks(run));
  const surveys = await surveysUpTo(view, roundNumber);
  const [prediction] = await judgePredictions(view, { ...round, candidates: [candidate] }, surveys);
  const [conversation] = await episodes.list(run, purposes.candidate(roundNumber, number));
  const journal = conversation ? await episodes.journal(conversation) : [];
  const probes = [...actionsIn(journal)].filter(({ name }) => PROBE_TOOLS.includes(name));
  const ran = await Promise.all(
    probes.map((_, index) => episodes.list(run, purposes.probe(roundNumber, number, index + 1))),
  );
  const { proposal } = candidate;
  return {
    round,
    candidate,
    diff: proposal
      ? diffHarnesses(
          await content.getHarness(parentOf(rounds, round, proposal)),
          await content.getHarness(proposal.harness),
        )
      : "",
    prediction,
    probes,
    verified: ran
      .flat()
      .map(({ id, task, grade }) => ({ id, task: view.idOf(task), outcome: grade?.outcome })),
    conversation: conversation?.id,
  };
}
