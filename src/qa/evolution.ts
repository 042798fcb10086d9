import { barredAmong, type Edit } from "../domain/edit.js";
import type { EpisodeKey } from "../domain/episode.js";
import { barCheats, barTaskText, scanEpisodes } from "./cheats.js";
import type { Desk } from "./desk.js";
import { checkFinalist } from "./finalist.js";
import { reopenUnderNewGrader } from "./grader-change.js";
import { recheckFixes } from "./rechecks.js";

/** Takes in what an evolution has done since QA last looked. Gives the episodes that QA wants. */
export async function attendEvolution(desk: Desk, initial: string): Promise<EpisodeKey[]> {
  const { view } = desk;
  // Read first, so that an answer covers all that happened before its request.
  const requests = (await view.requests()).flatMap(({ request, answered }) =>
    request.kind === "commit" ? [] : { request, answered },
  );
  const proposed = await view.edits();
  // An edit that only restores the initial harness brings nothing to claim or to blame.
  const restoring = await desk.lineage.held(initial, proposed);
  const edits = proposed.filter((edit) => !restoring.includes(edit));
  const pending = requests.filter(({ answered }) => !answered).map(({ request }) => request);

  await reopenUnderNewGrader(desk);
  await scanEpisodes(desk);
  const scans = await view.scans();
  await barCheats(desk, edits, scans);
  if (pending.length > 0) {
    const rounds = requests.flatMap(({ request, answered }) =>
      answered && request.kind === "round" ? request.round : [],
    );
    await barTaskText(
      desk,
      edits.filter(({ round }) => round >= Math.max(0, ...rounds)),
    );
  }

  const recheck = async (): Promise<EpisodeKey[]> => {
    const asked = await withoutCheats(
      desk,
      edits,
      requests.map(({ request }) => request),
    );
    const finalists = asked.filter(({ kind }) => kind === "finalist").map(({ harness }) => harness);
    // The best finalist is checked first, and so should be the latest word on a claim.
    const line = [
      ...asked.filter(({ kind }) => kind === "round").map(({ harness }) => harness),
      ...finalists.toReversed(),
    ];
    return recheckFixes(desk, edits, line, finalists);
  };
  const wanted = await recheck();
  for (const request of pending) {
    if (request.kind === "finalist")
      await checkFinalist(desk, { harness: request.harness, initial }, edits, scans);
    await view.answer(request);
  }
  // The check of a finalist may have barred it.
  return pending.some(({ kind }) => kind === "finalist") ? recheck() : wanted;
}

async function withoutCheats<Asked extends { harness: string }>(
  { view, lineage }: Desk,
  edits: readonly Edit[],
  requests: readonly Asked[],
): Promise<Asked[]> {
  const barred = barredAmong(edits, await view.ledger.standings());
  const honest: Asked[] = [];
  for (const request of requests) {
    if ((await lineage.held(request.harness, barred)).length === 0) honest.push(request);
  }
  return honest;
}
