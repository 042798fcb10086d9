import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { outsideAgentOf } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import type { RunTask } from "../domain/run.js";
import { stepsOf } from "../domain/trace.js";
import { rubricOf } from "../grading/rubric.js";
import { type BenchOptions, TaskBench } from "../grading/task-bench.js";
import { loadHarness } from "../harness/load.js";
import { furnishingsFor } from "../outside/furnishings.js";
import type { Episode } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import type { Passing } from "./attribute.js";
import { gradeActions, type Replayed, type Subject, signatureOf } from "./replayer.js";

/** Shared by every diagnosis in the process. A replay holds two sandboxes, and mostly waits. */
const withReplaySlot = pLimit(2 * availableParallelism());

/** `beforeReplay` may throw, to stop a diagnosis between replays. */
export async function openSubject(
  store: Store,
  episode: Episode,
  task: RunTask | undefined,
  options: BenchOptions & { beforeReplay?: () => Promise<unknown> },
): Promise<Subject> {
  if (!task) throw new InputError(`Episode ${episode.id} has no task to be run on.`);
  if (!episode.grade || episode.grade.outcome === "error")
    throw new InputError(`Episode ${episode.id} has no verdict to reproduce.`);
  const { content, episodes } = store;
  const harness = await content.getHarness(episode.harness);
  const outside = outsideAgentOf((await store.runs.spec(episode.run)).config.executor.agent);
  const setting = {
    bench: new TaskBench(await content.getTask(task.hash), options),
    rubric: await rubricOf(task.grading, content),
    ...(outside ? furnishingsFor(outside, harness) : (await loadHarness(harness)).furnishings()),
  };
  const journal = await episodes.journal(episode);
  const record = outside ? undefined : { journal, pieces: episodes.checkpointsOf(episode.id) };
  return {
    steps: stepsOf(journal),
    recorded: signatureOf(episode.grade),
    commandTimeoutSeconds: options.settings.commandTimeoutSeconds,
    replay: (actions, restores): Promise<Replayed> =>
      withReplaySlot(async () => {
        await options.beforeReplay?.();
        const { grade, steps } = await gradeActions(
          setting,
          actions,
          restores ? record : undefined,
        );
        return { signature: signatureOf(grade), steps };
      }),
  };
}

/** Another episode of the same run and task that passed, under the same harness if there is one. */
export async function findPassing(
  { episodes }: Store,
  episode: Episode,
): Promise<Passing | undefined> {
  const passes = (await episodes.passesOf(episode.run, episode.task)).filter(
    ({ id }) => id !== episode.id,
  );
  const passing = passes.find(({ harness }) => harness === episode.harness) ?? passes[0];
  return passing && { episode: passing.id, steps: stepsOf(await episodes.journal(passing)) };
}
