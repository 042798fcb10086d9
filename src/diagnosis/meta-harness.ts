import type { TrainingEpisode } from "../store/training-view.js";
import { type Evidence, once, type Reveal, renderEpisode } from "./evidence.js";
import { lastErrorLine } from "./transcript.js";

const DESCRIBED_FAILURES = 80;

/** The `meta-harness` host digests nothing: it gives an index, and the optimizer explores. */
export function metaHarnessEvidence(sweep: readonly TrainingEpisode[], reveal: Reveal): Evidence {
  const graded = sweep.filter(({ outcome }) => outcome !== "error");
  const evidence: Evidence = new Map([["evidence/index.md", once(() => renderIndex(graded))]]);
  for (const episode of graded) {
    const read = once(() => renderEpisode(episode, reveal));
    evidence.set(`evidence/episodes/${episode.taskId}.md`, read);
  }
  return evidence;
}

async function renderIndex(sweep: readonly TrainingEpisode[]): Promise<string> {
  const failures = await Promise.all(
    sweep
      .filter(({ outcome }) => outcome === "fail")
      .map(async ({ taskId, journal }, index) => {
        if (index >= DESCRIBED_FAILURES) return `- FAIL ${taskId}: see its episode`;
        return `- FAIL ${taskId}: ${lastErrorLine(await journal()) ?? "the agent saw no error"}`;
      }),
  );
  const passes = sweep.filter(({ outcome }) => outcome === "pass").map((e) => `- PASS ${e.taskId}`);
  return [
    "# Training episodes of the current harness",
    "Each is in evidence/episodes/<task>.md.\n",
    ...failures,
    ...passes,
  ].join("\n");
}
