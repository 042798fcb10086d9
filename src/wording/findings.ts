import type { Finding, QaSummary, RunStatus } from "../client/index.js";
import type { EditName } from "./candidate.js";
import { count, plural } from "./format.js";

/** The gravest first. */
export const FINDING_LABELS = ["cheat", "reopened", "open", "gap", "closed"] as const;
export type FindingLabel = (typeof FINDING_LABELS)[number];

type Labelled = Pick<Finding, "status" | "gap" | "barred">;

export const CLEARANCES = {
  cleared: "QA found no sign of cheating under the selected harness.",
  suspected: "QA found signs of cheating under the selected harness, too few to blame an edit.",
  unchecked: "The selected harness is unchecked: QA gave no verdict on it in time.",
};

export function labelOf({ status, gap, barred }: Labelled): FindingLabel {
  return barred ? "cheat" : gap ? "gap" : status;
}

export function byGravity(a: Labelled, b: Labelled): number {
  return FINDING_LABELS.indexOf(labelOf(a)) - FINDING_LABELS.indexOf(labelOf(b));
}

export function clearanceOf({ kind, result }: RunStatus): keyof typeof CLEARANCES | undefined {
  return kind === "evolution" ? result?.qa : undefined;
}

export function contradictedIn({ unsettled }: QaSummary): number {
  return unsettled.filter(({ gap }) => !gap).length;
}

export function cheatsIn({ qa }: RunStatus): EditName[] {
  return qa?.unsettled.flatMap(({ barred, edit }) => (barred && edit) || []) ?? [];
}

export function describeTally(qa: QaSummary): string {
  const contradicted = contradictedIn(qa);
  return `${count(qa.closed)} closed, ${count(contradicted)} contradicted, ${plural(qa.unsettled.length - contradicted, "gap")} in the evidence`;
}

export function describeClosed({ qa }: RunStatus): string {
  const { closed = 0, unsettled = [] } = qa ?? {};
  return `${count(closed)} of ${plural(closed + unsettled.length, "claim")} closed`;
}

export function describeQaSpend({ spent }: QaSummary): string {
  return `It spent ${plural(spent.episodes, "episode")} and ${plural(spent.tokens, "token")} of its own.`;
}

export function stateOfQa({ ended, pause, phase }: QaSummary): string {
  return ended ? "cancelled" : pause ? `paused, as ${pause.reason}` : phase;
}

/** Runs whose progress is a count of claims, and not of episodes. */
export function isLedByQa({ kind }: Pick<RunStatus, "kind">): boolean {
  return kind === "build" || kind === "qa";
}
