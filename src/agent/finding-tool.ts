import { z } from "zod";
import { type Bundle, describeStanding, type LedgerEntry } from "../domain/finding.js";
import { defineTool, type Tool } from "./tool.js";

/** Opens one line of the index of a build's findings. */
export function findingTool(
  standings: readonly LedgerEntry[],
  latestBundle: (entry: LedgerEntry) => Promise<Bundle>,
): Tool {
  const description = "Show a finding's check, and what it printed when it was last run.";
  return defineTool("finding", description, z.object({ id: z.string() }), async ({ id }) => {
    const entry = standings.find((standing) => standing.id === id);
    if (!entry) return `Error: there is no finding "${id}".`;
    const output = (await latestBundle(entry)).records.map(({ observation }) => observation);
    return `${describeStanding(entry)}\nCheck:\n${entry.check ?? "none"}\nOutput:\n${output.join("\n")}`;
  });
}
