import { allFinished } from "../domain/promises.js";
import { activities, throughPauses } from "./activities.js";

/** Studies a training sweep: by counting, by replay, and with the host's model if it has one. */
export async function diagnosis(run: string, round: number): Promise<void> {
  const { attribute, analyse } = await activities.surveySweep(run, round);
  await allFinished([
    ...attribute.map((task) =>
      throughPauses(run, () => activities.attributeEpisode(run, round, task)),
    ),
    ...analyse.map((task) => throughPauses(run, () => activities.analyseEpisode(run, round, task))),
  ]);
}
