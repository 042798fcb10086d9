import { continueAsNew } from "@temporalio/workflow";
import type { MiningInput } from "../domain/mining.js";
import { allFinished } from "../domain/promises.js";
import type { Progress } from "../domain/run.js";
import { activities, throughPauses } from "./activities.js";
import { RunControl } from "./control.js";

const COMMITS_PER_EXECUTION = 500;

/** `tasks mine`: examines commits, newest first, until enough of them have become tasks. */
export async function mining(input: MiningInput & { progress: Progress }): Promise<void> {
  const { run, commits, limit, concurrency } = input;
  let { examined, admitted } = input.done;
  const last = Math.min(commits, examined + COMMITS_PER_EXECUTION);

  // A commit under way counts towards the limit, so the tasks do not depend on which ends first.
  let underWay = 0;
  const examineInTurn = async (): Promise<void> => {
    while (examined < last && admitted + underWay < limit) {
      const position = examined++;
      underWay++;
      const step = await throughPauses(run, () => activities.mineCommit(run, position));
      underWay--;
      if (step === "admitted") admitted++;
    }
  };

  const control = new RunControl(run, input.progress);
  await control.supervise(async () => {
    await allFinished(Array.from({ length: concurrency }, examineInTurn));
    if (examined < commits && admitted < limit) {
      await control.handlersFinished();
      await continueAsNew<typeof mining>({ ...input, done: { examined, admitted } });
    }
    await activities.concludeRun(run, { state: "completed", mined: admitted });
  });
}
