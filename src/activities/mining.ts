import { z } from "zod";
import { miningSpecSchema } from "../domain/mining.js";
import { Miner } from "../mining/miner.js";
import { waitUntil } from "./gate.js";
import type { RunContext } from "./run-context.js";

const miners = new WeakMap<RunContext, { miner: Miner; commits: string[] }>();

export type MiningStep = "admitted" | "rejected" | "paused";

/** Examines the commit at this position of the run's history. */
export async function mineCommit(
  run: RunContext,
  position: number,
  signal: AbortSignal,
): Promise<MiningStep> {
  const { runs, mined } = run.store;
  if (!(await mined.find(run.id, position))) {
    if ((await runs.state(run.id)).pause) return "paused";
    const missing = `${run.spec.variables.join(", ")}, which Pawl never stores: run \`pawl up\` in a shell that has them`;
    await waitUntil(run, missing, async () => run.variables !== undefined, signal);
    const { miner, commits } = await minerFor(run);
    const means = { ...(await run.benchOptions(signal)), registryVariables: run.variables ?? {} };
    await mined.put(run.id, position, await miner.mine(z.string().parse(commits[position]), means));
  }
  return (await mined.find(run.id, position))?.reason === undefined ? "admitted" : "rejected";
}

async function minerFor(run: RunContext): Promise<{ miner: Miner; commits: string[] }> {
  const known = miners.get(run);
  if (known) return known;
  const spec = miningSpecSchema.parse(run.spec.mining);
  const commits = await run.store.content.getJson(spec.history.hash, z.array(z.string()));
  // Another commit's activity may have got here first, and both must share one installer.
  const made = miners.get(run) ?? { miner: new Miner(spec), commits };
  miners.set(run, made);
  return made;
}
