import type { Config } from "../../domain/config.js";
import { diffHarnesses } from "../../harness/diff.js";
import type { ClientContext } from "../context.js";
import { type KeptEdit, keptEdits } from "../kept-edits.js";
import { type RunStatus, storedStatus } from "../status.js";
import { type Score, scoresOf } from "./scores.js";

export type RunFacts = {
  status: RunStatus;
  settings: Pick<Config, "protocol" | "host" | "seed"> & { sandbox: string; tasks: number };
  scores: Score[];
  /** From the initial harness to the best so far, or from the baseline to the candidate. */
  diff: string;
  edits: KeptEdit[];
};

export async function readFacts(context: ClientContext, id: string): Promise<RunFacts> {
  const { store } = context;
  const status = await storedStatus(context, id);
  const { config, sandbox, harnesses } = await store.runs.spec(id);
  const { protocol, host, seed } = config;
  const tasks = await store.runs.tasks(id);
  const settings = { protocol, host, seed, sandbox, tasks: tasks.length };
  const diffTo = async (harness = harnesses[0]): Promise<string> =>
    diffHarnesses(
      await store.content.getHarness(harnesses[0]),
      await store.content.getHarness(harness),
    );
  if (status.kind !== "evolution") {
    const diff = status.kind === "compare" ? await diffTo(harnesses[1]) : "";
    return { status, settings, scores: [], diff, edits: [] };
  }
  const best = status.result?.harness ?? status.best;
  return {
    status,
    settings,
    scores: scoresOf(status, protocol, await store.outlines.episodes(id), tasks),
    diff: await diffTo(best),
    edits: await keptEdits(store, id, best),
  };
}
