import type { Assignment } from "../domain/candidate.js";
import { isSameFile } from "../domain/harness.js";
import { type Conduct, type OptimizerVersion, versionInUse } from "../domain/optimizer-version.js";
import { type Breakage, findBreakage } from "../optimizer/judge.js";
import { conductsOf } from "../optimizer/scorecard.js";
import { waitUntil } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** Waits first for the user's word on a version, if one is awaiting it. */
export async function optimizerInUse(
  run: RunContext,
  signal: AbortSignal,
): Promise<Assignment["optimizer"]> {
  const latest = async (): Promise<OptimizerVersion | undefined> =>
    (await run.store.versions.list(run.id)).at(-1);
  await waitUntil(
    run,
    `your review of the optimizer's version ${(await latest())?.version}: see \`pawl optimizer show ${run.id}\``,
    async () => (await latest())?.state !== "awaiting approval",
    signal,
  );
  const { version, harness } = versionInUse(await run.store.versions.list(run.id));
  return { version, harness };
}

/** Rolls back the version that served a round, if that round shows it to be broken. */
export async function judgeOptimizer(
  run: RunContext,
  { round, optimizer }: Pick<Assignment, "round" | "optimizer">,
): Promise<void> {
  const versions = await run.store.versions.list(run.id);
  const judged = versions.find(({ version }) => version === optimizer.version);
  if (!judged || judged.version === 0) return;
  const candidates = Array.from({ length: run.spec.config.candidates }, (_, index) => ({
    number: index + 1,
  }));
  let underParent: Conduct[] = [];
  for (let earlier = judged.version; earlier > 0 && underParent.length === 0; earlier--) {
    const conducts = await conductsOf(run.training, earlier, candidates);
    underParent = conducts.filter(({ version }) => version === judged.parent);
  }
  const breakage = findBreakage(await conductsOf(run.training, round, candidates), underParent);
  if (!breakage) return;
  const reason = `in round ${round}, ${breakage.reason}`;
  for (const version of await atFault(run, versions, judged, breakage)) {
    await run.store.versions.change(run.id, version, { state: "rolled back", reason });
  }
}

/** The judged version, and each ancestor with the same faulty file. None, if the user wrote it. */
async function atFault(
  run: RunContext,
  versions: readonly OptimizerVersion[],
  judged: OptimizerVersion,
  { file }: Breakage,
): Promise<OptimizerVersion[]> {
  if (!file) return [judged];
  const faulty = (await run.files(judged.harness))[file];
  const line: OptimizerVersion[] = [];
  for (let at = judged; isSameFile((await run.files(at.harness))[file], faulty); ) {
    if (at.version === 0) return [];
    line.push(at);
    at = versions.find(({ version }) => version === at.parent) as OptimizerVersion;
  }
  return line;
}
