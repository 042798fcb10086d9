/** The jobs of the adaptive protocol. */

import type { Assignment } from "../domain/candidate.js";
import type { HarnessFiles } from "../domain/harness.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate, Round } from "../domain/run.js";
import { editObjection } from "../harness/editing.js";
import { sizeOf } from "../harness/layout.js";
import { canFork } from "../harness/load.js";
import { applyChange, type Change, holdsChange } from "../harness/merge.js";
import type {
  CombineJob,
  CombineResult,
  EditId,
  EpisodeJob,
  EpisodeResult,
  ProposalResult,
  Standings,
} from "../search/adaptive/jobs.js";
import { tokensOf } from "../store/episodes.js";
import { runEpisode } from "./episode.js";
import type { RunContext } from "./run-context.js";

export async function raceEpisode(
  run: RunContext,
  { id, harness, task, evidenceFor, source }: EpisodeJob,
  signal: AbortSignal,
): Promise<EpisodeResult | "paused"> {
  const { episodes } = run.store;
  const purpose = evidenceFor === undefined ? purposes.race : purposes.train(evidenceFor);
  const key = { purpose, harness, task, repeat: id };
  const from = source === undefined ? undefined : await episodes.ofJob(run.id, task, source);
  const outcome = await runEpisode(run, key, from, signal);
  if (outcome === "paused") return outcome;
  const episode = await run.executorEpisode(key);
  return {
    outcome,
    tokens: episode ? tokensOf(episode) : 0,
    harnessFailed: (episode?.work?.use.errors ?? 0) > 0,
    carried: episode?.grade?.carried ?? false,
  };
}

/** Stores a round's candidates, and tells the search what it needs to know of them. */
export async function enterRace(
  run: RunContext,
  { round, parent }: Pick<Assignment, "round" | "parent">,
  candidates: Candidate[],
): Promise<ProposalResult> {
  const { runs, episodes } = run.store;
  await runs.putRound(run.id, {
    round,
    harness: parent.harness,
    parent: parent.harness,
    candidates,
  });
  const proposals: ProposalResult["proposals"] = [];
  for (const { number, proposal } of candidates) {
    if (!proposal) continue;
    const { harness, studied } = proposal;
    const forkable =
      run.spec.config.executor.agent === "builtin" &&
      canFork(await run.harness(parent.harness), await run.harness(harness));
    proposals.push({
      number,
      harness,
      studied,
      verified: proposal.verifiedFixes.length > 0,
      forkable,
      characters: sizeOf(await run.files(harness)),
    });
  }
  return { proposals, episodes: await episodes.countUnder(run.id, purposes.probes(round)) };
}

export async function combine(
  run: RunContext,
  { onto, edits }: CombineJob,
): Promise<CombineResult> {
  const rounds = await run.store.runs.rounds(run.id);
  let files: HarnessFiles | undefined = await run.files(onto);
  for (const edit of edits) files &&= applyChange(files, await changeOf(run, rounds, edit));
  const initial = await run.files(run.spec.harnesses[0]);
  const limit = sizeOf(initial) + (run.spec.config.optimizer?.maxGrowth ?? 0);
  if (!files || sizeOf(files) > limit) return null;
  if (await editObjection(initial, files, run.spec.config.executor.agent)) return null;
  return { harness: await run.store.content.putHarness(files), characters: sizeOf(files) };
}

/**
 * Brings the stored rounds up to date. No conversation of the optimizer is open meanwhile, so none
 * sees its evidence change. `next` is the harness that the last round hands on. Returns that round.
 */
export async function recordStandings(
  run: RunContext,
  { edits }: Standings,
  next: string,
): Promise<number> {
  const { runs } = run.store;
  const stored = await runs.rounds(run.id);
  const rounds = stored.length > 0 ? stored : [{ round: 0, harness: next, candidates: [] }];
  const nextRound = rounds.length;
  const files = await run.files(next);
  for (const record of rounds) {
    const { round } = record;
    const candidates = await Promise.all(
      record.candidates.map(async (candidate: Candidate): Promise<Candidate> => {
        const standing = edits.find(
          (edit) => edit.round === round && edit.number === candidate.number,
        );
        if (!standing) return candidate;
        const { fate, cause, episodes, difference, interval } = standing;
        const firstHeld =
          candidate.race?.firstHeld ??
          (holdsChange(files, await changeOf(run, stored, standing)) ? nextRound : undefined);
        return { ...candidate, race: { fate, cause, episodes, difference, interval, firstHeld } };
      }),
    );
    const harness = round === nextRound - 1 ? next : record.harness;
    await runs.putRound(run.id, { ...record, harness, candidates });
  }
  return nextRound - 1;
}

async function changeOf(run: RunContext, rounds: readonly Round[], edit: EditId): Promise<Change> {
  const { parent, candidates } = rounds[edit.round] ?? {};
  const proposal = candidates?.find(({ number }) => number === edit.number)?.proposal;
  if (!parent || !proposal) throw new Error(`Round ${edit.round} has no edit ${edit.number}.`);
  return { before: await run.files(parent), after: await run.files(proposal.harness) };
}
