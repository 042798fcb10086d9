import type { RunSummary } from "../../run-summary.js";

/** `rest` is what follows the view's own name in the address. */
export type ViewProps = { run: RunSummary; live: boolean; rest: string[] };
