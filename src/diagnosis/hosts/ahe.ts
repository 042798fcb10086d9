import { type Evidence, once } from "../evidence.js";
import { fieldOf, type Host, type HostContext, INDEX, passLines, withOutcome } from "./host.js";

const ANALYSED_FAILURES = 12;
const READ_CHARACTERS = 24_000;

/** AHE has a model write a report on each failure, and gives an overview that leads to them. */
export const ahe: Host = {
  analyst: {
    model: "optimizer",
    failures: ANALYSED_FAILURES,
    prompt: (transcript) => `A coding agent failed this task. Answer in four lines:
Failure point: the step at which it went wrong
Cause: why
Better action: what it should have done there
Lesson: a rule that would help on other tasks

${transcript.slice(0, READ_CHARACTERS)}`,
  },

  evidence(context): Evidence {
    const evidence: Evidence = new Map([[INDEX, once(() => renderOverview(context))]]);
    for (const episode of withOutcome(context.sweep, "fail").slice(0, ANALYSED_FAILURES)) {
      const report = async (): Promise<string> =>
        (await context.analysisOf(episode)) ?? "No analysis could be had.";
      evidence.set(`evidence/analyses/${episode.taskId}.md`, once(report));
    }
    return evidence;
  },
};

async function renderOverview({ sweep, analysisOf }: HostContext): Promise<string> {
  const failures = await Promise.all(
    withOutcome(sweep, "fail").map(async (episode) => {
      const analysis = await analysisOf(episode);
      const cause = fieldOf(analysis, "Cause") ?? (analysis ? "see its analysis" : "not analysed");
      const lesson = fieldOf(analysis, "Lesson");
      return `- FAIL ${episode.taskId}: ${cause}${lesson ? ` Lesson: ${lesson}` : ""}`;
    }),
  );
  const title =
    "# A model's analyses of the failures\nEach is whole in evidence/analyses/<task>.md.";
  return [title, ...failures, ...passLines(sweep)].join("\n");
}
