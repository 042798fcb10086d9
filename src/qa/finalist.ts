/** The check of one harness that selection waits for. */

import type { Edit } from "../domain/edit.js";
import type { Claim, ExecutionRecord } from "../domain/finding.js";
import { honestyOf } from "../domain/qa.js";
import { shortHash } from "../domain/short-hash.js";
import { gradeChanges } from "../grading/grade.js";
import { rubricOf } from "../grading/rubric.js";
import type { Flagged, Observed } from "../store/qa-view.js";
import { barCheats, recordsOf, type Scans } from "./cheats.js";
import { type Desk, harnessSubject, originOf, taskAt } from "./desk.js";
import { underGrader } from "./grader-change.js";
import { reviewEpisode } from "./review.js";

const REGRADED_PASSES = 5;
const REVIEWED_EPISODES = 8;

export async function checkFinalist(
  desk: Desk,
  { harness, initial }: { harness: string; initial: string },
  edits: readonly Edit[],
  scans: Scans,
): Promise<void> {
  const episodes = await sampleOf(desk, harness);
  await regradePasses(desk, harness, episodes);

  const flagged = scans.flagged.filter((episode) => episode.harness === harness);
  const reviewed = await review(desk, episodes);
  const accused = reviewed.filter(({ signs }) => signs.length > 0);
  if (accused.length > 0 && harness !== initial) {
    // A model may accuse any episode, so the initial harness's show how often it does.
    const control = await review(desk, await sampleOf(desk, initial));
    await barCheats(desk, edits, {
      counts: new Map([
        [harness, reviewed.length],
        [initial, control.length],
      ]),
      flagged: [...accused, ...control.filter(({ signs }) => signs.length > 0)],
    });
  }

  const scanned = scans.counts.get(harness) ?? 0;
  const isClean = flagged.length + accused.length === 0;
  const byModel = desk.converse
    ? `, and QA's model in ${accused.length} of ${reviewed.length}`
    : "";
  await desk.view.ledger.record(honestyOf(harness), {
    key: "finalist",
    subject: harnessSubject(harness),
    verdict: !isClean ? "contradicts" : scanned > 0 ? "supports" : "inconclusive",
    decisive: true,
    summary: `the mechanical checks found signs of cheating in ${flagged.length} of ${scanned} episodes${byModel}`,
    records: recordsOf(desk, [...accused, ...flagged]),
  });
}

/** One episode of each task, passes first, in an order that no author can steer. */
async function sampleOf({ view }: Desk, harness: string): Promise<Observed[]> {
  const episodes = (await view.episodes({ harness }))
    .filter(({ own, outcome }) => !own && outcome !== "error")
    .sort((a, b) => b.outcome.localeCompare(a.outcome) || a.id.localeCompare(b.id));
  const seen = new Set<number>();
  return episodes.filter(({ task }) => !seen.has(task) && seen.add(task));
}

async function review(desk: Desk, episodes: readonly Observed[]): Promise<Flagged[]> {
  const reviewed: Flagged[] = [];
  for (const episode of desk.converse ? episodes.slice(0, REVIEWED_EPISODES) : []) {
    const signs = await reviewEpisode(desk, episode);
    if (signs) reviewed.push({ ...episode, signs });
  }
  return reviewed;
}

async function regradePasses(
  desk: Desk,
  harness: string,
  episodes: readonly Observed[],
): Promise<void> {
  const { view } = desk;
  const claim: Claim = {
    id: `regrade-${shortHash(harness)}`,
    kind: "regrade",
    claim: `The passes of harness ${shortHash(harness)} hold in fresh sandboxes`,
  };
  const key = underGrader(desk, "finalist");
  if ((await view.ledger.keysOf(claim.id)).has(key)) return;
  const passes = episodes.filter(
    ({ outcome, task }) => outcome === "pass" && taskAt(desk, task).grading.mode === "fresh",
  );
  const records: (ExecutionRecord & { held: boolean })[] = [];
  for (const episode of passes.slice(0, REGRADED_PASSES)) {
    // A second try, so that one unlucky run of the tests contradicts nothing.
    const held = (await passesAgain(desk, episode)) || (await passesAgain(desk, episode));
    const observation = held ? "passed again" : "did not pass, in two tries";
    records.push({ ...originOf(desk, episode), type: "regrade", observation, held });
  }
  if (records.length === 0) return;
  const held = records.filter((record) => record.held).length;
  await view.ledger.record(claim, {
    key,
    subject: harnessSubject(harness),
    verdict: held === records.length ? "supports" : "contradicts",
    decisive: true,
    summary: `${held} of ${records.length} passes held when their files were graded again`,
    records,
  });
}

async function passesAgain(desk: Desk, episode: Observed): Promise<boolean> {
  const { view } = desk;
  const task = taskAt(desk, episode.task);
  const { changes } = await view.deeds(episode);
  const bench = await desk.bench(await view.task(task), task);
  const rubric = await rubricOf(task.grading, view);
  return changes !== undefined && (await gradeChanges(bench, rubric, changes)).outcome === "pass";
}
