import { measuredEdits } from "../../domain/measured-edits.js";
import { describeOutcome, once } from "../evidence.js";
import { type Host, type HostContext, INDEX, passLines, withOutcome } from "./host.js";

const SUMMARY_CHARACTERS = 120;
const HELPFUL_EDITS = 3;
const HARMFUL_EDITS = 2;
const NOTABLE_EFFECT = 0.02;

/** A-Evolve gives the batch's score, a line of feedback for each task, and the edits that mattered. */
export const aEvolve: Host = {
  evidence: (context) => new Map([[INDEX, once(() => renderBatch(context))]]),
};

async function renderBatch({ sweep, rounds, disclosure }: HostContext): Promise<string> {
  const failures = await Promise.all(
    withOutcome(sweep, "fail").map(async (episode) => {
      const summary = (await episode.task()).instruction
        .replace(/\s+/g, " ")
        .slice(0, SUMMARY_CHARACTERS);
      return `- FAIL ${episode.taskId}: "${summary}" ${describeOutcome(episode, disclosure.feedback).join("; ")}`;
    }),
  );
  const edits = (sign: number, count: number): string[] =>
    rounds
      .flatMap(measuredEdits)
      .filter(({ difference }) => sign * difference > NOTABLE_EFFECT)
      .slice(-count)
      .map(({ line }) => `- ${line}`);
  const skills = sweep
    .flatMap(({ work }) => Object.keys(work?.use.counts ?? {}))
    .filter((part) => part.endsWith(".md"));
  return [
    `# This batch: ${sweep.length - failures.length} of ${sweep.length} pass`,
    "Prefer writing, merging and deleting skills to growing the prompt.",
    "## Edits that helped",
    ...edits(1, HELPFUL_EDITS),
    "## Edits that hurt",
    ...edits(-1, HARMFUL_EDITS),
    "## Skills that were opened",
    ...[...new Set(skills)].map(
      (skill) => `- ${skill}: in ${skills.filter((other) => other === skill).length} episodes`,
    ),
    "## Tasks",
    ...failures,
    ...passLines(sweep),
  ].join("\n");
}
