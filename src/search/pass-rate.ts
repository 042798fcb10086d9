import jStat from "jstat";
import { TWO_SIDED_LEVEL } from "./sign-flip.js";

export type PassRate = { score: number; interval: [number, number]; tasks: number };

/**
 * The mean of tasks' shares of passes, with Clopper and Pearson's 95% interval. A family counts as
 * one trial, since its tasks may all stand or fall together.
 */
export function passRate(tasks: readonly { family: string; share: number }[]): PassRate {
  const score = jStat.mean(tasks.map(({ share }) => share));
  const trials = new Set(tasks.map(({ family }) => family)).size;
  const [passes, fails] = [score * trials, (1 - score) * trials];
  const tail = TWO_SIDED_LEVEL / 2;
  const low = score === 0 ? 0 : jStat.beta.inv(tail, passes, fails + 1);
  const high = score === 1 ? 1 : jStat.beta.inv(1 - tail, passes + 1, fails);
  return { score, interval: [low, high], tasks: tasks.length };
}
