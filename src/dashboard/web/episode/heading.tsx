import type { ReactNode } from "react";
import type { Trace } from "../../../client/index.js";
import { type Phrase, present } from "../../../report/document.js";
import { addresses } from "../../../wording/addresses.js";
import { plural } from "../../../wording/format.js";
import { stateOfEpisode } from "../../../wording/results.js";
import { Badge } from "../parts/badge.js";

export function trailTo(trace: Trace | undefined): Phrase[] {
  if (!trace) return [];
  const { id, run } = trace;
  return [
    { text: run, link: addresses.run(run) },
    { text: "Episodes", link: addresses.episodes(run, {}) },
    { text: id, link: addresses.episode(id) },
  ];
}

export function OutcomeOf({ trace }: { trace: Trace }): ReactNode {
  return <Badge of={stateOfEpisode(trace, trace.grade?.outcome)} />;
}

export function particularsOf({ harness, purpose, steps, tokens }: Trace): string {
  return present([harness, purpose, plural(steps.length, "step"), plural(tokens, "token")]).join(
    " · ",
  );
}
