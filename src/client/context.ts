import type { Store } from "../store/store.js";
import type { Environment } from "../system/environment.js";

export type Estimate = {
  run: string;
  /** Tasks in each split, or under `all`. */
  tasks: Record<string, number>;
  sandbox: string;
  episodes: number;
  /** Of those, the final comparison's. They are set aside from the budget first. */
  reservedEpisodes: number;
  /** The true gain that its comparison finds four times in five. Null if it can give no verdict. */
  detectable:
    | { effect: number | null; tasks: number; families: number; repeats: number }
    | undefined;
  /** Upper bounds, from the limits on turns. */
  maxExecutorCalls: number;
  maxOptimizerCalls: number;
  /** What the executor's figures go by. The optimizer's are always a guess. */
  basis: "last run" | "guess";
  executorTokens: number;
  /** Absent for a model that has no price. */
  executorUsd: number | undefined;
  optimizerTokens: number;
  optimizerUsd: number | undefined;
};

/** What happens while a call is under way, for a caller that shows progress. */
export type PawlEvent =
  | { kind: "notice"; text: string }
  | { kind: "admission"; checked: number; total: number }
  | { kind: "replay"; replays: number }
  | { kind: "estimate"; estimate: Estimate };

/** What every operation of the library works with. */
export type ClientContext = {
  home: string;
  store: Store;
  /** Where keys and allowed variables are read from. */
  environment: Environment;
  emit(event: PawlEvent): void;
};
