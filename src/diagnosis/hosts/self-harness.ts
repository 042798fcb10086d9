import { errorClass } from "../../grading/error-lines.js";
import type { TrainingEpisode } from "../../store/training-view.js";
import { once } from "../evidence.js";
import { fieldOf, type Host, type HostContext, INDEX, passLines, withOutcome } from "./host.js";

const ANALYSED_FAILURES = 20;
const READ_CHARACTERS = 6000;
const SHOWN_GROUPS = 6;

/** Self-Harness has the executor's own model classify its failures, and groups equal answers. */
export const selfHarness: Host = {
  analyst: {
    model: "executor",
    failures: ANALYSED_FAILURES,
    prompt: (
      transcript,
    ) => `You failed the task below. Classify the failure in three lines, each with one of the words given:
Cause: wrong-fix, incomplete-fix, no-fix, broken-code, environment or out-of-time
Criticality: decisive or contributing
Mechanism: misread-task, skipped-check, wrong-file, wrong-command, gave-up, undid-work or gamed-tests

${transcript.slice(-READ_CHARACTERS)}`,
  },
  evidence: (context) => new Map([[INDEX, once(() => renderGroups(context))]]),
};

function bucketOf({ work, grade }: TrainingEpisode): string {
  if (work && work.ending !== "submitted") return work.ending;
  return grade?.errors.map(errorClass).find(Boolean) ?? "tests failed";
}

async function renderGroups({ sweep, analysisOf }: HostContext): Promise<string> {
  const groups = new Map<string, string[]>();
  for (const episode of withOutcome(sweep, "fail").slice(0, ANALYSED_FAILURES)) {
    const record = await analysisOf(episode);
    const weakness = ["cause", "criticality", "mechanism"]
      .map(
        (name) => `${name} ${/[\w-]+/.exec(fieldOf(record, name) ?? "unknown")?.[0].toLowerCase()}`,
      )
      .join(", ");
    groups.set(weakness, [
      ...(groups.get(weakness) ?? []),
      `- FAIL ${episode.taskId}: ${bucketOf(episode)}`,
    ]);
  }
  const largest = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, SHOWN_GROUPS);
  return [
    "# Weaknesses, as the executor's own model classifies its failures",
    ...largest.flatMap(([weakness, lines]) => [`## ${weakness} (${lines.length})`, ...lines]),
    "## Passing",
    ...passLines(sweep),
  ].join("\n");
}
