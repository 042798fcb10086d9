import type { RunStatus } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import {
  byGravity,
  describeQaSpend,
  describeTally,
  labelOf,
  stateOfQa,
} from "../../wording/findings.js";
import { count } from "../../wording/format.js";
import { present, type Section, section } from "../document.js";

const LISTED = 25;
const TONES = {
  cheat: "bad",
  reopened: "bad",
  open: "warn",
  gap: "neutral",
  closed: "good",
} as const;

/** Every finding that is not closed, the gravest first. */
export function findingsOf({ id, kind, qa }: RunStatus): Section[] {
  if (!qa) return [];
  const { unsettled } = qa;
  const rows = unsettled
    .toSorted(byGravity)
    .slice(0, LISTED)
    .map((finding) => [
      { text: labelOf(finding), tone: TONES[labelOf(finding)] },
      { text: finding.claim, link: addresses.finding(id, finding.id) },
      finding.summary,
    ]);
  return section("findings", rows.length > 0 ? "Open findings" : "QA's findings", [
    rows.length > 0 && { kind: "table", heads: ["Status", "Claim", "Latest evidence"], rows },
    present([
      unsettled.length > LISTED && `${count(unsettled.length - LISTED)} more are not listed.`,
      `QA is ${stateOfQa(qa)}, with ${describeTally(qa)}.`,
      unsettled.some(({ gap }) => gap) && "A gap is a claim with too little evidence either way.",
      kind !== "qa" && describeQaSpend(qa),
    ]).join(" "),
  ]);
}
