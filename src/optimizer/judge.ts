import type { Conduct } from "../domain/optimizer-version.js";
import { codeFileOf } from "./conduct.js";
import { sumToolUse } from "./scorecard.js";

const FAILED_CALLS_NEEDED = 2;

/** `file` is the code at fault. Without one, the version as a whole is. */
export type Breakage = { reason: string; file?: string };

/**
 * Whether one round shows that the optimizer's harness is broken. Scores and predictions play no
 * part: a round has far too few of either to tell a bad version from bad luck.
 */
export function findBreakage(
  round: readonly Conduct[],
  underParent: readonly Conduct[],
): Breakage | undefined {
  const stopped = round.find(({ stoppedBy }) => stoppedBy)?.stoppedBy;
  if (stopped) {
    return { file: stopped.file, reason: `${stopped.file} was stopped: ${stopped.message}` };
  }
  for (const [name, { calls, errors, firstError }] of Object.entries(sumToolUse(round))) {
    const file = codeFileOf(name);
    if (file && errors === calls && calls >= Math.min(FAILED_CALLS_NEEDED, round.length)) {
      return { file, reason: `${name} failed in all its ${calls} calls: ${firstError}` };
    }
  }
  const proposals = (conducts: readonly Conduct[]): number =>
    conducts.filter(({ result }) => result === "proposed").length;
  const fellByOverHalf =
    2 * proposals(round) * underParent.length < proposals(underParent) * round.length;
  const refusal = sumToolUse(round).propose?.firstError;
  const shutOut = proposals(round) === 0 && refusal?.startsWith("Blocked:");
  if (!fellByOverHalf && !shutOut) return undefined;
  return {
    reason: `${proposals(round)} of ${round.length} candidates made a valid proposal, against ${proposals(underParent)} of ${underParent.length} before${refusal ? `. A proposal got: ${refusal}` : ""}`,
  };
}
