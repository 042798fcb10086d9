import type { MiningResult, MiningSpec } from "../domain/mining.js";
import type { Store } from "../store/store.js";

/** What a mining run has found so far. Its tasks are usable whether or not it has ended. */
export async function miningStatus(
  { mined }: Store,
  run: string,
  { to, history, limit }: MiningSpec,
): Promise<{ result: MiningResult } & Pick<MiningResult, "admitted" | "rejected">> {
  const examined = await mined.list(run);
  const found = {
    admitted: examined.flatMap(({ id, reason }) => (reason === undefined ? id : [])),
    rejected: examined.flatMap(({ id, reason }) => (reason === undefined ? [] : { id, reason })),
  };
  return { ...found, result: { to, commits: history.commits, limit, ...found } };
}
