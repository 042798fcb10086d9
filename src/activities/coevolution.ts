/** Keeps a harness's search true to a grader that changes. */
import { surveyEpisodes } from "../diagnosis/survey.js";
import type { Outcome } from "../domain/comparison.js";
import { diagnosisKeys } from "../domain/diagnosis.js";
import type { Arm } from "../domain/episode.js";
import { purposes } from "../domain/purpose.js";
import { qaOf } from "../domain/qa.js";
import type { Round } from "../domain/run.js";
import { isSelectable, type Standing, summarizeValidation } from "../search/paper.js";
import { throughGate } from "./gate.js";
import { forEachItem, panelFor, recordsOf } from "./panel.js";
import { measureEdit, readSweep } from "./results.js";
import type { RunContext } from "./run-context.js";

/** What the search must know afresh: the validation of the harness kept last, and each round's score. */
export type Regraded = { version: number; validation: Outcome[]; standings: Standing[] };

/**
 * Grades every stored output with the grader in use, and redoes each figure that rested on them.
 * Gives null if that grader is still the version that the search knows.
 */
export async function regrade(
  run: RunContext,
  known: number,
  signal: AbortSignal,
): Promise<Regraded | null | "paused"> {
  const { store } = run;
  const inUse = await recordsOf(run).inUse();
  if (inUse.version === known) return null;
  return throughGate(run, { id: "regrade", purpose: "regrade" }, signal, async (gate) => {
    const panel = panelFor(run, gate, signal);
    const episodes = await Promise.all([run.id, qaOf(run.id)].map((id) => store.episodes.list(id)));
    await forEachItem(run, episodes.flat(), async (episode) => {
      const { work, grade } = episode;
      const task = run.tasks[episode.task];
      if (!task || !work?.changes || (grade?.grader ?? inUse).version === inUse.version) return;
      const changes = {
        ...work.changes,
        written: await store.content.getTree(work.changes.written),
      };
      const regraded = await panel.grade(inUse, task, changes);
      await (await store.episodes.claim(episode))?.finish(regraded);
    });
    return { version: inUse.version, ...(await rescoreRounds(run)) };
  });
}

async function rescoreRounds(run: RunContext): Promise<Omit<Regraded, "version">> {
  const { runs, diagnoses } = run.store;
  const standings: Standing[] = [];
  let head: { arm: Arm; outcomes: Outcome[] } | undefined;
  for (const record of await runs.rounds(run.id)) {
    const { round, harness, edit } = record;
    const survey = await surveyEpisodes(await run.training.episodes(purposes.train(round)));
    await diagnoses.replace(run.id, diagnosisKeys.survey(round), survey);
    if (!record.validation) continue;

    const arm = { purpose: purposes.validation(round), harness };
    const { outcomes, harnessErrors } = await readSweep(run, arm);
    const summary = summarizeValidation(head?.outcomes, outcomes, { harnessErrors, flips: 0 });
    // Flips that only the new grader sees were never run again, so none counts as refuted.
    const validation = { ...summary, unconfirmed: 0 };
    const effect = head && (await measureEdit(run, head.arm, arm));
    await runs.putRound(run.id, { ...record, validation, edit: edit && { ...edit, ...effect } });
    if (isSelectable(validation)) standings.push({ round, harness, passed: validation.passed });
    head = { arm, outcomes };
  }
  return { validation: head?.outcomes ?? [], standings };
}

/** Records that a round's harness was given up, and that `harness` goes on in its place. */
export async function rollBack(
  run: RunContext,
  { round, harness, discarded }: Pick<Round, "round" | "harness" | "discarded">,
): Promise<void> {
  const { candidates = [] } = (await run.store.runs.rounds(run.id))[round] ?? {};
  await run.store.runs.putRound(run.id, { round, harness, candidates, discarded });
}
