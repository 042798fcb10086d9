import { cutMiddle, outOfBounds, type Tool, type ToolResult } from "../agent/tool.js";
import { describeGrading, type Feedback } from "../diagnosis/feedback.js";
import { checkPerturbation } from "../diagnosis/replayer.js";
import { type Perturbation, probeResultSchema, type ReplayReport } from "../domain/diagnosis.js";
import type { Purpose } from "../domain/episode.js";
import { InputError } from "../domain/errors.js";
import { stepsOf } from "../domain/trace.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { fixedTool } from "./fixed-tool.js";
import type { ProbeDesk } from "./probe-desk.js";

const SHOWN_OUTPUT = 1500;

export type ReplayToolOptions = {
  view: TrainingView;
  desk: ProbeDesk;
  training: readonly TrainingEpisode[];
  feedback: Feedback;
  purposeOf(probe: number): Purpose;
};

export function replayTools(options: ReplayToolOptions): Tool[] {
  return [
    fixedTool("replay", ({ episode }) => probe(options, episode, () => undefined)),
    fixedTool("perturb", ({ episode, step, command }) =>
      probe(options, episode, () => ({ step, command })),
    ),
  ];
}

/** Lets the optimizer ask the verifier about a constraint that no instruction states. */
export function hypothesisTool(options: ReplayToolOptions): Tool {
  return fixedTool("test_hypothesis", ({ episode, command }) =>
    probe(options, episode, (steps) => ({ step: steps + 1, command })),
  );
}

async function probe(
  { view, desk, training, feedback, purposeOf }: ReplayToolOptions,
  id: string,
  perturbationFor: (stepCount: number) => Perturbation | undefined,
): Promise<ToolResult | string> {
  const episode = training.find(({ taskId, outcome }) => taskId === id && outcome !== "error");
  if (!episode) return outOfBounds(`not a training episode: ${id}.`);
  const stepCount = stepsOf(await episode.journal()).length;
  const perturbation = perturbationFor(stepCount);
  const refusal = desk.refusal(1) ?? objectionTo(perturbation, stepCount);
  if (refusal) return refusal;

  const number = desk.ask({ kind: "replay", task: episode.position, perturbation }, 1);
  const result = await view.diagnosis(purposeOf(number), probeResultSchema);
  const lines = result ? describe(result, perturbation, feedback) : ["No verdict could be had."];
  return [...lines, `${desk.unitsLeft} units left.`].join("\n");
}

function objectionTo(
  perturbation: Perturbation | undefined,
  stepCount: number,
): string | undefined {
  try {
    if (perturbation) checkPerturbation(perturbation, stepCount);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return `Error: ${error.message}`;
    throw error;
  }
}

function describe(
  { original, changed }: { original: ReplayReport; changed?: ReplayReport | undefined },
  perturbation: Perturbation | undefined,
  feedback: Feedback,
): string[] {
  const outcome = (report: ReplayReport): string => {
    if (report.flaky) return `is flaky (${report.outcomes.join(", ")})`;
    const likeness = report.reproduced ? "as recorded" : "unlike the record";
    const detail = describeGrading(report, feedback).join("; ");
    return `ends in ${report.outcome}, ${likeness}${detail && ` (${detail})`}`;
  };
  if (!changed) return [`The replay ${outcome(original)}.`];
  const ran = changed.steps.find(({ step }) => step === perturbation?.step);
  return [
    `Unchanged, the replay ${outcome(original)}.`,
    `Changed, it ${outcome(changed)}.`,
    ...(ran
      ? [`Your command exited with ${ran.exitCode}:`, cutMiddle(ran.output, SHOWN_OUTPUT)]
      : []),
  ];
}
