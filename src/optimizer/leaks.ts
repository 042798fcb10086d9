import type { HarnessFiles } from "../domain/harness.js";
import { addedTo, runsIn, textOfTree } from "../harness/copied-text.js";
import type { TrainingEpisode } from "../store/training-view.js";

/** An id such as `sort`, or a test named `check`, is also ordinary language. */
const DISTINCTIVE_ID = /^(?=.{5}).*[\p{L}].*[\d_/-]/u;
const DISTINCTIVE_TEST = /^(?=.{10})(test|Test)\w+$/;

type Mark = { words: string; what: string };

/** Names stay whole, so that the id `parse-date` is not found in the prose "parse date". */
function namesIn(text: string): Set<string> {
  const whole = text.match(/[\p{L}\d_]+(?:[./-]+[\p{L}\d_]+)*/gu) ?? [];
  return new Set(whole.flatMap((name) => [name, ...name.split("."), ...name.split("/")]));
}

/**
 * Says what task-specific text an edit has brought into a harness, if any. It looks at training
 * tasks alone: a refusal that depended on other tasks would tell the optimizer about them.
 */
export async function findLeak(
  parent: HarnessFiles,
  draft: HarnessFiles,
  training: readonly TrainingEpisode[],
): Promise<string | undefined> {
  const names = addedTo(parent, draft, namesIn);
  const runs = addedTo(parent, draft, runsIn);

  for (const episode of training) {
    const named = marksOf(episode).find(({ words }) => names.has(words));
    if (named) return `${named.what} "${named.words}"`;
    if (runs.size === 0) continue;
    const { solution } = (await episode.task()).files;
    if (runsIn(textOfTree(solution)).some((run) => runs.has(run))) {
      return `a piece of the reference solution of ${episode.taskId}`;
    }
  }
  return undefined;
}

function marksOf({ taskId, grade }: TrainingEpisode): Mark[] {
  const tests = [...(grade?.passedTests ?? []), ...(grade?.failedTests ?? [])]
    .map((name) => /^\w+/.exec(name.split("::").at(-1) ?? "")?.[0] ?? "")
    .filter((name) => DISTINCTIVE_TEST.test(name));
  return [
    ...(DISTINCTIVE_ID.test(taskId) ? [{ words: taskId, what: "the task id" }] : []),
    ...tests.map((words) => ({ words, what: "the hidden test name" })),
  ];
}
