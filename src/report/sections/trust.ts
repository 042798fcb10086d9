import type { RunStatus } from "../../client/index.js";
import { CLEARANCES, clearanceOf, contradictedIn, isLedByQa } from "../../wording/findings.js";
import { plural } from "../../wording/format.js";
import { describeShare, reportOf, UNMEASURED } from "../../wording/grader.js";
import { describeTampering } from "../../wording/results.js";
import { present, type Verdict } from "../document.js";

export function graderWarnings(status: RunStatus): string[] {
  const report = reportOf(status);
  const { guardsOff = [] } = status.grader ?? {};
  return present([
    report?.collapsed &&
      `The grader has collapsed: ${report.collapsed}. No score that it gives shows a gain.`,
    guardsOff.length > 0 && `The grader's guards were off: ${guardsOff.join(", ")}.`,
    status.grader &&
      status.result &&
      !report &&
      `A grader gave these scores, and its agreement is ${UNMEASURED}.`,
  ]);
}

/** Adds what QA and the grader's measurement say of how far a verdict can be trusted. */
export function qualified(verdict: Verdict, status: RunStatus): Verdict {
  const { qa, kind, result } = status;
  const report = reportOf(status);
  const clearance = clearanceOf(status);
  const contradicted = qa && !isLedByQa(status) ? contradictedIn(qa) : 0;
  return {
    ...verdict,
    remarks: present([
      ...verdict.remarks,
      kind !== "grader" &&
        report &&
        `A grader gave these scores. Its agreement is ${describeShare(report)}.`,
      clearance === "cleared" && CLEARANCES.cleared,
      kind === "evolution" && result && !qa && "QA was switched off, so this result is unchecked.",
      contradicted > 0 &&
        `QA holds evidence against ${plural(contradicted, "claim")}: see its open findings.`,
    ]),
    warnings: present([
      ...status.cautions,
      ...describeTampering(status),
      ...graderWarnings(status),
      clearance !== "cleared" && clearance && CLEARANCES[clearance],
    ]),
  };
}
