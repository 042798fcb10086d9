import { ApplicationFailure } from "@temporalio/workflow";
import type { Clearance } from "../domain/qa.js";

export type Selected = {
  harness: string;
  round: number;
  /** The harness that the search ended on, which need not be the best. */
  last: string;
  roundsRun: number;
  qa: Clearance | undefined;
};

/** The rule for which episodes to run and which harness to keep, as an evolution drives it. */
export interface Protocol<State> {
  /** All that it needs to go on in a new history. */
  readonly state: State | undefined;
  /** May become true again, since the user can add rounds. */
  readonly hasWork: boolean;
  /** Does as much as one history should hold. */
  advance(): Promise<void>;
  /** Names the harness to test. Once the user has ended the search, it spends nothing. */
  select(): Promise<Selected>;
}

export function noVerdicts(run: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(
    `No episode of the initial harness got a verdict. \`pawl episodes ${run}\` gives the causes.`,
  );
}
