import type { Config } from "../../domain/config.js";
import type { HarnessFiles } from "../../domain/harness.js";
import { hashValue } from "../../domain/hash.js";
import { shortHash } from "../../domain/short-hash.js";
import { diffHarnesses } from "../../harness/diff.js";
import { isPersonal } from "../../harness/secrets.js";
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
  // A report is for sharing.
  const shown = async (hash: string): Promise<HarnessFiles> =>
    Object.fromEntries(
      Object.entries(await store.content.getHarness(hash)).map(([path, file]) => [
        path,
        isPersonal(path) ? `[a personal file, ${shortHash(hashValue(file))}]\n` : file,
      ]),
    );
  const diffTo = async (harness = harnesses[0]): Promise<string> =>
    diffHarnesses(await shown(harnesses[0]), await shown(harness));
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
