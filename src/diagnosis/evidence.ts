import type { OptimizerSettings } from "../domain/config.js";
import type { FileTree } from "../domain/files.js";
import type { TrainingEpisode } from "../store/training-view.js";
import { renderJournal } from "./transcript.js";

/** Read-only files for the optimizer, each made when it is first read. */
export type Evidence = Map<string, () => Promise<string>>;

export type Reveal = OptimizerSettings["reveal"];

const LISTED_TESTS = 20;

export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

export async function renderEpisode(episode: TrainingEpisode, reveal: Reveal): Promise<string> {
  const { instruction, files } = await episode.task();
  return [
    `# ${episode.taskId}`,
    `## Instruction\n\n${instruction.trim()}`,
    `## Steps\n\n${renderJournal(await episode.journal())}`,
    `## Outcome\n\n${[episode.outcome, ...describeOutcome(episode)].join("\n")}`,
    reveal.includes("testOutput") && `## Test output\n\n${episode.grade?.log}`,
    reveal.includes("tests") && `## Hidden tests\n\n${renderTree(files.tests)}`,
    reveal.includes("solutions") && `## Reference solution\n\n${renderTree(files.solution)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Names tests, but quotes nothing of them: a traceback would show their source. */
export function describeOutcome({ work, grade }: TrainingEpisode): string[] {
  const failing = grade?.failedTests ?? [];
  const errors = work?.use.errors ?? 0;
  return [
    work && work.ending !== "submitted" && `ended without submitting: ${work.ending}`,
    grade?.outcome === "fail" && grade.reason,
    failing.length > 0 && `failing tests: ${failing.slice(0, LISTED_TESTS).join(", ")}`,
    errors > 0 && `${errors} errors in the harness's code`,
  ].filter((line) => typeof line === "string");
}

function renderTree(files: FileTree): string {
  return files
    .flatMap((entry) => (entry.kind === "file" ? `### ${entry.path}\n${entry.content}` : []))
    .join("\n");
}
