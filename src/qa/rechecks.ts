/** Claims that a task is solved, which only episodes can settle. */

import type { Edit } from "../domain/edit.js";
import type { EpisodeKey } from "../domain/episode.js";
import type { Claim, LedgerEntry } from "../domain/finding.js";
import { isProbe, purposes } from "../domain/purpose.js";
import { MS_PER_MINUTE } from "../domain/time.js";
import type { Observed } from "../store/qa-view.js";
import { type Desk, harnessSubject, originOf, taskAt } from "./desk.js";
import { underGrader } from "./grader-change.js";

const VERDICTS = { pass: "supports", fail: "contradicts", error: "inconclusive" } as const;

type Weighed = { entry: LedgerEntry; next: EpisodeKey; isUnseen: boolean };

/**
 * Weighs each fix that a kept edit was claimed to bring, by the episodes of the harnesses in `line`
 * that hold the edit. Gives the episodes that QA should run itself, the most urgent first.
 */
export async function recheckFixes(
  desk: Desk,
  edits: readonly Edit[],
  line: readonly string[],
  finalists: readonly string[],
): Promise<EpisodeKey[]> {
  const holders = new Map<Edit, string[]>();
  for (const harness of line) {
    for (const edit of await desk.lineage.held(harness, edits))
      holders.set(edit, [...(holders.get(edit) ?? []), harness]);
  }
  const standings = await standingsOf(desk);
  const weighed: Weighed[] = [];
  for (const [{ round, number, after, expectedFixes }, harnesses] of holders) {
    for (const task of expectedFixes) {
      const claim: Claim = {
        id: `fix-${round}.${number}-${task}`,
        kind: "fix",
        claim: `Candidate ${number} of round ${round} fixes ${taskAt(desk, task).id}`,
        edit: { round, number },
        task,
      };
      const order = [...new Set([after, ...harnesses].toReversed())].toReversed();
      weighed.push(await weighEpisodes(desk, claim, order, standings.get(claim.id)));
    }
  }
  // Episodes are dear: before there is a finalist, they go only to a closed finding in doubt.
  const isInDoubt = ({ entry }: Weighed): boolean => entry.status === "closed" && isPending(entry);
  const isOwed = ({ entry, next, isUnseen }: Weighed): boolean =>
    finalists.includes(next.harness) && (isUnseen || isPending(entry));
  const wanted = [...weighed.filter(isInDoubt), ...weighed.filter(isOwed)].map(({ next }) => next);
  return [...new Map(wanted.map((key) => [JSON.stringify(key), key])).values()];
}

/** Keeps watch on one harness: each task is run once in each period, and again while in doubt. */
export async function watchHarness(
  desk: Desk,
  harness: string,
  everyMinutes: number,
): Promise<EpisodeKey[]> {
  const standings = await standingsOf(desk);
  const wanted: EpisodeKey[] = [];
  for (const [task, { id }] of desk.tasks.entries()) {
    const claim: Claim = { id: `solves-${task}`, kind: "solves", claim: `It solves ${id}`, task };
    const { entry, next, isUnseen } = await weighEpisodes(
      desk,
      claim,
      [harness],
      standings.get(claim.id),
    );
    const isDue = Date.now() - entry.at >= everyMinutes * MS_PER_MINUTE;
    if (isUnseen || isDue || isPending(entry)) wanted.push(next);
  }
  return wanted;
}

/** After an episode without a verdict, another at once would probably have none either. */
function isPending({ doubt, latest }: LedgerEntry): boolean {
  return doubt > 0 && latest.verdict !== "inconclusive";
}

async function standingsOf({ view }: Desk): Promise<Map<string, LedgerEntry>> {
  return new Map((await view.ledger.standings()).map((entry) => [entry.id, entry]));
}

/** `harnesses` are oldest first. The optimizer's probes are its own tests, and count for nothing. */
async function weighEpisodes(
  desk: Desk,
  claim: Claim,
  harnesses: readonly string[],
  known: LedgerEntry | undefined,
): Promise<Weighed> {
  const { view } = desk;
  const [task, current] = [claim.task ?? 0, harnesses.at(-1) ?? ""];
  let entry =
    known ??
    (await view.ledger.record(claim, {
      key: underGrader(desk, "claimed"),
      subject: harnessSubject(harnesses[0] ?? current),
      verdict: "inconclusive",
      summary: "no episode has tested the claim yet",
      records: [],
    }));
  const counted = await view.ledger.keysOf(claim.id);
  const rank = ({ harness }: Observed): number => harnesses.indexOf(harness);
  const episodes = (await view.episodes({ task }))
    .filter((episode) => rank(episode) >= 0 && !isProbe(episode.purpose))
    .sort((a, b) => rank(a) - rank(b));
  let isUnseen = true;
  for (const episode of episodes) {
    const key = underGrader(desk, episode.id);
    if (!counted.has(key)) {
      const { carried, tampering, graderVersion = desk.graderVersion } = await view.deeds(episode);
      if (carried || graderVersion !== desk.graderVersion) continue;
      const observation = `${episode.outcome}, in ${episode.purpose}${tampering ? `, for tampering: ${tampering}` : ""}`;
      entry = await view.ledger.record(claim, {
        key,
        subject: harnessSubject(episode.harness),
        verdict: VERDICTS[episode.outcome],
        summary: `an episode ended with "${episode.outcome}"`,
        records: [{ ...originOf(desk, episode), type: "episode", observation }],
      });
    }
    isUnseen &&= episode.harness !== current;
  }
  const repeat = episodes.filter(({ own, harness }) => own && harness === current).length;
  return { entry, isUnseen, next: { purpose: purposes.recheck, harness: current, task, repeat } };
}
