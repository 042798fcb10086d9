import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { EpisodeKey } from "../domain/episode.js";
import { WAKE_SIGNAL } from "../domain/qa.js";
import type { QaInput } from "../domain/workflow.js";
import { activities } from "./activities.js";
import { RunControl } from "./control.js";

const HISTORY_EVENTS = 500;

/** QA of one run, or a watch on one harness. It is no run's child, and ends only if cancelled. */
export async function qa(input: QaInput): Promise<void> {
  const { run, wakeEveryMs } = input;
  // Each execution begins with a look, so a signal that meets the end of one is not lost.
  let isWoken = true;
  const wake = (): void => {
    isWoken = true;
  };
  setHandler(defineSignal(WAKE_SIGNAL), wake);
  const control = new RunControl(run, input.progress, wake);

  const running = new Map<string, Promise<unknown>>();
  const start = (key: EpisodeKey): void => {
    const name = JSON.stringify(key);
    if (running.has(name)) return;
    const ended = (): void => {
      running.delete(name);
      wake();
    };
    // Whatever stopped it, the next look asks for it again if it is still wanted.
    running.set(name, activities.runEpisode(run, key).then(ended, ended));
  };

  await control.supervise(async () => {
    try {
      while (workflowInfo().historyLength < HISTORY_EVENTS || running.size > 0) {
        await condition(() => isWoken, wakeEveryMs);
        isWoken = false;
        const { progress, episodes } = await activities.attend(run, control.progress);
        control.progress = progress;
        if (workflowInfo().historyLength < HISTORY_EVENTS) episodes.forEach(start);
      }
    } finally {
      await CancellationScope.nonCancellable(() => Promise.all(running.values()));
    }
    await control.handlersFinished();
    await continueAsNew<typeof qa>({ ...input, progress: control.progress });
  });
}
