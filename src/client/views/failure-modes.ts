import { type Audit, surveysUpTo, traceModes } from "../../diagnosis/audit.js";
import type { Store } from "../../store/store.js";
import { TrainingView } from "../../store/training-view.js";
import { auditEpisodes } from "../diagnose.js";

/** A survey reads whole journals, and so takes too long on more. */
const SURVEYED_EPISODES = 200;

export type FailureModes = Pick<Audit, "modes" | "latest"> & {
  /** Outside evolutions: the episodes with a verdict, of which `latest` may cover a sample. */
  graded: number | undefined;
};

export async function readFailureModes(store: Store, run: string): Promise<FailureModes> {
  if ((await store.runs.spec(run)).kind === "evolution") {
    const view = new TrainingView(store, run, await store.runs.tasks(run));
    const surveys = await surveysUpTo(view, (await store.runs.rounds(run)).length);
    return { modes: traceModes(surveys), latest: surveys.at(-1)?.survey, graded: undefined };
  }
  const graded = (await store.outlines.episodes(run))
    .filter(({ outcome }) => outcome === "pass" || outcome === "fail")
    .map(({ id }) => id);
  // Ids are hashes, so the lowest are a fair sample.
  const sample = await Promise.all(
    graded
      .toSorted()
      .slice(0, SURVEYED_EPISODES)
      .map((id) => store.episodes.find(id)),
  );
  const { modes, latest } = await auditEpisodes(
    store,
    run,
    sample.filter((episode) => episode !== undefined),
  );
  return { modes, latest, graded: graded.length };
}
