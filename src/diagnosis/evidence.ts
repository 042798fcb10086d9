import type { Config, OptimizerSettings } from "../domain/config.js";
import type { FileTree } from "../domain/files.js";
import type { TrainingEpisode } from "../store/training-view.js";
import { describeGrading, type Feedback } from "./feedback.js";
import { renderJournal } from "./transcript.js";

/** Read-only files for the optimizer, each made when it is first read. */
export type Evidence = Map<string, () => Promise<string>>;

/** How much of a training task's hidden side the user lets the optimizer see. */
export type Disclosure = Pick<Config, "feedback"> & Pick<OptimizerSettings, "reveal">;

export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

export async function renderEpisode(
  episode: TrainingEpisode,
  { feedback, reveal }: Disclosure,
): Promise<string> {
  const { instruction, files } = await episode.task();
  return [
    `# ${episode.taskId}`,
    `## Instruction\n\n${instruction.trim()}`,
    `## Steps\n\n${renderJournal(await episode.journal(), feedback)}`,
    `## Outcome\n\n${[episode.outcome, ...describeOutcome(episode, feedback)].join("\n")}`,
    feedback === "full" && `## Test output\n\n${episode.grade?.log}`,
    reveal.includes("tests") && `## Hidden tests\n\n${renderTree(files.tests)}`,
    reveal.includes("solutions") && `## Reference solution\n\n${renderTree(files.solution)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeOutcome({ work, grade }: TrainingEpisode, feedback: Feedback): string[] {
  const errors = work?.use.errors ?? 0;
  return [
    work && work.ending !== "submitted" && `ended without submitting: ${work.ending}`,
    grade?.outcome === "fail" && grade.reason,
    ...(grade ? describeGrading(grade, feedback) : []),
    errors > 0 && `${errors} errors in the harness's code`,
  ].filter((line) => typeof line === "string");
}

function renderTree(files: FileTree): string {
  return files
    .flatMap((entry) => (entry.kind === "file" ? `### ${entry.path}\n${entry.content}` : []))
    .join("\n");
}
