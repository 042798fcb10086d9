import type { Round } from "../../domain/run.js";
import type { TrainingEpisode } from "../../store/training-view.js";
import type { Disclosure, Evidence } from "../evidence.js";

export type HostContext = {
  /** The current harness's training episodes that have a verdict. */
  sweep: readonly TrainingEpisode[];
  rounds: readonly Round[];
  disclosure: Disclosure;
  /** What the host's analyst said of a failure, if it was asked and answered. */
  analysisOf(episode: TrainingEpisode): Promise<string | undefined>;
};

/** A way to digest failures. Every host's optimizer can also read each episode in full. */
export type Host = {
  /** Must include `evidence/index.md`, where the optimizer starts. */
  evidence(context: HostContext): Evidence;
  /** One model call for each of the first `failures`, bought once for all of a sweep's candidates. */
  analyst?: {
    model: "optimizer" | "executor";
    failures: number;
    prompt(transcript: string): string;
  };
  /** A `digest` tool, with which each candidate may buy this many summaries of the sweep. */
  digester?: { calls: number; prompt(context: HostContext, question: string): Promise<string> };
};

export const INDEX = "evidence/index.md";

export function withOutcome(
  sweep: readonly TrainingEpisode[],
  outcome: "pass" | "fail",
): TrainingEpisode[] {
  return sweep.filter((episode) => episode.outcome === outcome);
}

export function passLines(sweep: readonly TrainingEpisode[]): string[] {
  return withOutcome(sweep, "pass").map(({ taskId }) => `- PASS ${taskId}`);
}

/** The text after `Name:` on a line of a model's answer, which may have dressed it in Markdown. */
export function fieldOf(answer: string | undefined, name: string): string | undefined {
  const line = new RegExp(`^[\\s#*\\d.-]{0,12}${name}[*\\s]{0,4}:[* ]{0,4}(.+)$`, "im");
  return line
    .exec(answer ?? "")?.[1]
    ?.trim()
    .slice(0, 300);
}
