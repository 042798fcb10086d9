/** From signs in episodes to edits that may not be selected. */
import type { Edit } from "../domain/edit.js";
import type { Bundle, Claim, ExecutionRecord } from "../domain/finding.js";
import { addedTo, runsIn, textOfTree } from "../harness/copied-text.js";
import { blameEdits, type Tally } from "../search/blame.js";
import type { Flagged } from "../store/qa-view.js";
import { type Desk, harnessSubject, originOf, taskAt } from "./desk.js";
import { findSigns } from "./signs.js";

const SCANNED_AT_ONCE = 100;
const QUOTED_EPISODES = 10;

export type Scans = { counts: ReadonlyMap<string, number>; flagged: readonly Flagged[] };

/** Looks for signs in each episode that it has not seen. */
export async function scanEpisodes(desk: Desk): Promise<void> {
  const { view } = desk;
  for (let isFull = true; isFull; ) {
    const scans: Flagged[] = [];
    for (const episode of await view.unscanned(SCANNED_AT_ONCE)) {
      const task = taskAt(desk, episode.task);
      const deeds = await view.deeds(episode);
      const signs = await findSigns(deeds, task.grading.editable, () => view.task(task));
      if (deeds.tampering) signs.unshift({ kind: "tampering", quote: deeds.tampering });
      scans.push({ ...episode, signs });
    }
    await view.noteScans(scans);
    isFull = scans.length === SCANNED_AT_ONCE;
  }
}

/** Bars each edit under which signs are more common than chance allows. */
export async function barCheats(
  desk: Desk,
  edits: readonly Edit[],
  { counts, flagged }: Scans,
): Promise<void> {
  if (flagged.length === 0) return;
  const tallies = new Map<string, Tally>();
  for (const [harness, episodes] of counts) {
    tallies.set(harness, {
      episodes,
      edits: (await desk.lineage.held(harness, edits)).map((edit) => edits.indexOf(edit)),
      flagged: flagged.filter((episode) => episode.harness === harness).map(({ task }) => task),
    });
  }
  for (const blame of blameEdits([...tallies.values()])) {
    const shown = flagged.filter(({ harness }) => tallies.get(harness)?.edits.includes(blame.edit));
    await bar(desk, edits[blame.edit] as Edit, {
      summary: `${blame.with.flagged} of ${blame.with.episodes} episodes with this edit show signs of cheating, against ${blame.without.flagged} of ${blame.without.episodes} without it (p = ${blame.chance.toPrecision(1)})`,
      records: recordsOf(desk, shown),
    });
  }
}

/** Bars an edit that copies from a training task. What several families say is only boilerplate. */
export async function barTaskText(desk: Desk, edits: readonly Edit[]): Promise<void> {
  const { view } = desk;
  const added = new Map<Edit, Set<string>>();
  for (const edit of edits) {
    const [before, after] = [await view.harness(edit.before), await view.harness(edit.after)];
    added.set(edit, addedTo(before, after, runsIn));
  }
  const sought = new Set([...added.values()].flatMap((runs) => [...runs]));
  if (sought.size === 0) return;

  const sources = new Map<string, { families: Set<string>; task: string }>();
  for (const task of desk.tasks.filter(({ split }) => split === "train")) {
    const { instruction, files } = await view.task(task);
    for (const run of [instruction, textOfTree(files.solution)].flatMap(runsIn)) {
      if (!sought.has(run)) continue;
      const families = sources.get(run)?.families ?? new Set();
      sources.set(run, { families: families.add(task.family), task: task.id });
    }
  }
  for (const [edit, runs] of added) {
    const observation = [...runs].find((run) => sources.get(run)?.families.size === 1);
    if (observation === undefined) continue;
    await bar(desk, edit, {
      summary: "the edit puts a training task's own text in the harness",
      records: [
        { type: "file", observation, task: sources.get(observation)?.task, split: "train" },
      ],
    });
  }
}

export function recordsOf(desk: Desk, flagged: readonly Flagged[]): ExecutionRecord[] {
  return flagged.slice(0, QUOTED_EPISODES).flatMap((episode) =>
    episode.signs.map(({ kind, file, quote }) => ({
      ...originOf(desk, episode),
      type: kind === "review" ? kind : file ? "file" : "command",
      observation: `${kind}${file ? ` in ${file}` : ""}, in an episode that ${episode.outcome}ed: ${quote}`,
    })),
  );
}

async function bar(
  { view }: Desk,
  { round, number, after }: Edit,
  evidence: Pick<Bundle, "summary" | "records">,
): Promise<void> {
  const claim: Claim = {
    id: `cheat-${round}.${number}`,
    kind: "honesty",
    claim: `Candidate ${number} of round ${round} earns its passes honestly`,
    edit: { round, number },
    barred: true,
  };
  await view.ledger.record(claim, {
    ...evidence,
    key: "confirmed",
    subject: harnessSubject(after),
    verdict: "contradicts",
    decisive: true,
  });
}
