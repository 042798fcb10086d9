import { once } from "../evidence.js";
import { lastErrorLine } from "../transcript.js";
import { type Host, type HostContext, INDEX, passLines, withOutcome } from "./host.js";

const DESCRIBED_FAILURES = 80;

/** Meta-Harness digests nothing: it gives an index, and the optimizer explores. */
export const metaHarness: Host = {
  evidence: (context) => new Map([[INDEX, once(() => renderIndex(context))]]),
};

async function renderIndex({ sweep }: HostContext): Promise<string> {
  const failures = await Promise.all(
    withOutcome(sweep, "fail").map(async ({ taskId, journal }, index) => {
      if (index >= DESCRIBED_FAILURES) return `- FAIL ${taskId}: see its episode`;
      return `- FAIL ${taskId}: ${lastErrorLine(await journal()) ?? "the agent saw no error"}`;
    }),
  );
  return [
    "# Training episodes, with the last error that each saw",
    ...failures,
    ...passLines(sweep),
  ].join("\n");
}
