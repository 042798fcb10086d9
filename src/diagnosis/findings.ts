import {
  type Attribution,
  attributionSchema,
  diagnosisKeys,
  type Minimization,
  type Survey,
} from "../domain/diagnosis.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { type Feedback, showEdit } from "./feedback.js";
import { renderFriction } from "./survey.js";

const SUCCESSES = 2;
const LISTED_STEPS = 20;

/** The episodes that attribution studies: the first of each failure mode, and two that pass. */
export function representatives(
  survey: Survey,
  sweep: readonly TrainingEpisode[],
): TrainingEpisode[] {
  const ids = [...survey.modes.map(({ tasks }) => tasks[0]), ...survey.passing.slice(0, SUCCESSES)];
  return ids.flatMap((id) => sweep.find(({ taskId }) => taskId === id) ?? []);
}

/** A sweep's failure modes, each backed by replays, and its mechanical friction. */
export async function renderFindings(
  view: TrainingView,
  { round, survey, sweep }: { round: number; survey: Survey; sweep: readonly TrainingEpisode[] },
  feedback: Feedback,
): Promise<string> {
  const backing = new Map<string | undefined, string[]>();
  for (const { taskId, position } of representatives(survey, sweep)) {
    const found = await view.diagnosis(
      diagnosisKeys.attribution(round, position),
      attributionSchema,
    );
    if (found) backing.set(taskId, [`In ${taskId}:`, ...describeAttribution(found, feedback)]);
  }
  const modes = survey.modes.map(({ name, tasks }) =>
    [
      `## ${name}: ${tasks.length} of ${survey.episodes} tasks`,
      tasks.slice(0, 40).join(", "),
      ...(backing.get(tasks[0]) ?? []),
    ].join("\n"),
  );
  return [
    "# Failure modes, most tasks first",
    ...modes,
    ["# Friction", ...renderFriction(survey)].join("\n"),
    ["# What passing needs", ...survey.passing.flatMap((id) => backing.get(id) ?? [])].join("\n"),
  ].join("\n\n");
}

export function describeMinimization(found: Minimization): string {
  const { kind, outcome, steps, totalSteps, minimal } = found;
  const what = outcome === "pass" ? "pass" : "failure";
  return {
    unreproducible: `Replaying the steps does not reproduce the ${what}`,
    omission: "Omission: doing nothing fails in the same way",
    commission: `${steps.length} of ${totalSteps} steps reproduce the ${what}${minimal ? ", and none can be dropped" : "; the limit on replays came before fewer were found"}`,
  }[kind];
}

export function describeAttribution(found: Attribution, feedback: Feedback): string[] {
  const { kind, steps, commands, passingDidInstead, suspect, flaky } = found;
  const show = (command: string): string => showEdit(command, feedback);
  const change =
    suspect?.replacement === undefined
      ? "Without it"
      : `With \`${show(suspect.replacement)}\` in its place`;
  return [
    `${describeMinimization(found)}${kind === "commission" ? ":" : "."}`,
    ...steps
      .slice(0, LISTED_STEPS)
      .map((step, index) => `  ${step}. ${show(commands[index] ?? "")}`),
    steps.length > LISTED_STEPS && `  and steps ${steps.slice(LISTED_STEPS).join(", ")}`,
    flaky && "Flaky: equal steps gave different results.",
    passingDidInstead?.commands.length ? "A passing episode of this task also ran:" : undefined,
    ...(passingDidInstead?.commands ?? [])
      .slice(0, LISTED_STEPS)
      .map((command) => `  ${show(command)}`),
    suspect &&
      `${suspect.confirmed ? "Confirmed cause" : "Suspect, not confirmed"}: step ${suspect.step}, \`${show(suspect.command)}\`. ${change}, the episode ${suspect.result}.`,
    suspect?.alternatives.length
      ? `It also passes with step ${suspect.alternatives.join(" or ")} perturbed.`
      : undefined,
  ].filter((line) => typeof line === "string");
}
