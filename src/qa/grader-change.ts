/** Evidence that one grader gave is never weighed together with another's. */
import { claimSchema } from "../domain/finding.js";
import type { Desk } from "./desk.js";

/** The kinds of claim that outcomes settle. */
const GRADED = new Set(["fix", "solves", "regrade"]);

/** A bundle's key under the grader in use, so that a regraded episode counts afresh. */
export function underGrader({ graderVersion }: Desk, key: string): string {
  return graderVersion === 0 ? key : `${key}@${graderVersion}`;
}

export async function reopenUnderNewGrader(desk: Desk): Promise<void> {
  if (desk.graderVersion === 0) return;
  const { ledger } = desk.view;
  for (const entry of await ledger.standings()) {
    if (!GRADED.has(entry.kind) || entry.latest.key.endsWith(underGrader(desk, ""))) continue;
    await ledger.record(claimSchema.parse(entry), {
      key: underGrader(desk, "grader"),
      subject: entry.latest.subject,
      verdict: "inconclusive",
      voids: true,
      summary: `version ${desk.graderVersion} of the grader has replaced the one that gave its evidence`,
      records: [],
    });
  }
}
