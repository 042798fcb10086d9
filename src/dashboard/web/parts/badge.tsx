import type { ReactNode } from "react";

const TONES = {
  good: ["pass", "kept", "completed", "adopted", "in use", "extinct", "closed", "supports"],
  bad: [
    "fail",
    "failed",
    "rejected",
    "rolled back",
    "growing",
    "returned",
    "reopened",
    "blocked",
    "cheat",
    "contradicts",
  ],
  warn: ["error", "paused", "waiting", "awaiting approval", "new", "open"],
  accent: ["running", "undecided"],
};

/** A state, in its colour. */
export function Badge({ of: state }: { of: string }): ReactNode {
  const [tone = "neutral"] = Object.entries(TONES).find(([, all]) => all.includes(state)) ?? [];
  return <span className={`badge ${tone}`}>{state}</span>;
}
