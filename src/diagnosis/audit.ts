import type { Survey } from "../domain/diagnosis.js";
import { diagnosisKeys, surveySchema } from "../domain/diagnosis.js";
import { purposes } from "../domain/purpose.js";
import type { Round } from "../domain/run.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";

export type ModeStatus = "new" | "alive" | "growing" | "returned" | "extinct";

export type ModeHistory = {
  name: string;
  /** As of the latest sweep. */
  status: ModeStatus;
  /** One for each training sweep since the mode first showed. A sweep opens its round. */
  sweeps: { round: number; status: ModeStatus; tasks: string[] }[];
};

/** `outcome` is from the first training sweep with the edit, else from screening, if it was run at all. */
export type Claim = { task: string; outcome: "pass" | "fail" | "not run" };

export type Prediction = {
  round: number;
  candidate: number;
  kept: boolean;
  fixes: Claim[];
  risks: Claim[];
  /** Tasks that passed before and failed after, and were not named as risks. */
  unforeseen: string[];
};

export type Audit = { modes: ModeHistory[]; predictions: Prediction[]; latest: Survey | undefined };

/** What the training split says of the first `rounds.length` rounds, and of the sweep after them. */
export async function auditTraining(view: TrainingView, rounds: readonly Round[]): Promise<Audit> {
  const surveys = await surveysUpTo(view, rounds.length);
  const predictions: Prediction[] = [];
  for (const round of rounds) predictions.push(...(await judgePredictions(view, round, surveys)));
  return { modes: traceModes(surveys), predictions, latest: surveys.at(-1)?.survey };
}

type Swept = { round: number; survey: Survey };

export async function surveysUpTo(view: TrainingView, lastRound: number): Promise<Swept[]> {
  const surveys: Swept[] = [];
  for (let round = 1; round <= lastRound; round++) {
    const survey = await view.diagnosis(diagnosisKeys.survey(round), surveySchema);
    if (survey) surveys.push({ round, survey });
  }
  return surveys;
}

export function traceModes(surveys: readonly Swept[]): ModeHistory[] {
  const names = new Set(surveys.flatMap(({ survey }) => survey.modes.map(({ name }) => name)));
  const histories = [...names].map((name): ModeHistory => {
    const sweeps: ModeHistory["sweeps"] = [];
    for (const { round, survey } of surveys) {
      // A sweep may be a sample, and a task that it left out is not known to be mended.
      const run = new Set([...survey.passing, ...survey.modes.flatMap((mode) => mode.tasks)]);
      const tasks = [
        ...(survey.modes.find((mode) => mode.name === name)?.tasks ?? []),
        ...(sweeps.at(-1)?.tasks.filter((task) => !run.has(task)) ?? []),
      ];
      const before = sweeps.at(-1)?.tasks.length;
      if (before !== undefined || tasks.length > 0)
        sweeps.push({ round, tasks, status: statusOf(before, tasks.length) });
    }
    return { name, sweeps, status: sweeps.at(-1)?.status ?? "new" };
  });
  const size = ({ sweeps }: ModeHistory): number => sweeps.at(-1)?.tasks.length ?? 0;
  return histories.sort((a, b) => size(b) - size(a));
}

function statusOf(before: number | undefined, now: number): ModeStatus {
  if (now === 0) return "extinct";
  if (before === undefined) return "new";
  if (before === 0) return "returned";
  return now > before ? "growing" : "alive";
}

export async function judgePredictions(
  view: TrainingView,
  { round, candidates, winner }: Round,
  surveys: readonly Swept[],
): Promise<Prediction[]> {
  const passedBefore = new Set(surveys.findLast((swept) => swept.round <= round)?.survey.passing);
  const predictions: Prediction[] = [];
  for (const { number, proposal, race } of candidates) {
    if (!proposal) continue;
    const kept = number === winner || race?.fate === "kept";
    const heldIn = number === winner ? round + 1 : race?.firstHeld;
    const swept = heldIn === undefined ? [] : await view.episodes(purposes.train(heldIn));
    const runs = new Map<number, TrainingEpisode>(
      [...(await view.episodes(purposes.screening(round, number))), ...swept]
        .filter(({ outcome }) => outcome !== "error")
        .map((episode) => [episode.position, episode]),
    );
    const claim = (position: number): Claim => {
      const outcome = runs.get(position)?.outcome;
      return {
        task: view.idOf(position),
        outcome: outcome === "pass" || outcome === "fail" ? outcome : "not run",
      };
    };
    const unforeseen = [...runs.values()]
      .filter(
        (run) =>
          run.outcome === "fail" &&
          passedBefore.has(run.taskId) &&
          !proposal.risks.includes(run.position),
      )
      .map(({ taskId }) => taskId);
    const [fixes, risks] = [proposal.expectedFixes.map(claim), proposal.risks.map(claim)];
    predictions.push({ round, candidate: number, kept, fixes, risks, unforeseen });
  }
  return predictions;
}

const LISTED_TASKS = 12;

function list(tasks: readonly string[]): string {
  const more = tasks.length > LISTED_TASKS ? `, and ${tasks.length - LISTED_TASKS} more` : "";
  return `${tasks.slice(0, LISTED_TASKS).join(", ")}${more}`;
}

export function renderAudit({ modes, predictions }: Audit): string {
  const modeLines = modes.flatMap(({ name, status, sweeps }) => [
    `- ${name} (${status})`,
    ...sweeps.map(({ round, status: then, tasks }) =>
      `  - before round ${round}: ${tasks.length} (${then}) ${list(tasks)}`.trimEnd(),
    ),
  ]);
  return [
    "# Failure modes, by training sweep",
    ...modeLines,
    "",
    renderPredictions(predictions),
  ].join("\n");
}

export function renderPredictions(predictions: readonly Prediction[]): string {
  const tally = (claims: readonly Claim[], outcome: Claim["outcome"], verb: string): string => {
    const run = claims.filter((claim) => claim.outcome !== "not run");
    const hits = run.filter((claim) => claim.outcome === outcome).map(({ task }) => task);
    const notRun = run.length < claims.length ? `, ${claims.length - run.length} not run` : "";
    return `${hits.length} of ${claims.length} ${verb}${hits.length > 0 ? ` (${list(hits)})` : ""}${notRun}`;
  };
  const predictionLines = predictions.map(({ round, candidate, kept, fixes, risks, unforeseen }) =>
    `- Round ${round}, candidate ${candidate} (${kept ? "kept" : "not kept"}): ${tally(fixes, "pass", "predicted fixes passed")}; ${tally(risks, "fail", "risks broke")}; ${unforeseen.length} broke unforeseen ${list(unforeseen)}`.trimEnd(),
  );
  return ["# Predictions", ...predictionLines].join("\n");
}
