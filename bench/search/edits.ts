import { type Key, named, normal, range, sample, subkey, uniform } from "./draws.js";
import type { Parameters } from "./worlds.js";

const STUDIED_TASKS = 3;
/** A task below the first logit passes under 2% of the time, and one at the second 95%. */
const LOCKED_LOGIT = -4;
const UNLOCKED_LOGIT = 3;
const MEAN_CHARACTERS = 400;

/** What an edit does. Edits that repeat an idea share it. */
export type Idea = { key: Key; isHook: boolean; shifts: Float64Array };

export type Edit = { number: number; idea: Idea; studied: number[]; characters: number };

/** The proposer's next edit. It depends only on the seed and on how many came before. */
export function drawEdit(
  seed: Key,
  parameters: Parameters,
  logits: Float64Array,
  earlier: readonly Edit[],
): Edit {
  const number = earlier.length;
  const key = subkey(named(seed, "edit"), number);
  const repeated =
    uniform(named(key, "repeats")) < parameters.overlap
      ? earlier[Math.floor(uniform(named(key, "which")) * number)]
      : undefined;
  return {
    number,
    idea: repeated?.idea ?? drawIdea(key, parameters, logits),
    studied: sample(named(key, "studied"), range(0, parameters.train), STUDIED_TASKS),
    characters: Math.ceil(2 * MEAN_CHARACTERS * uniform(named(key, "characters"))),
  };
}

function drawIdea(key: Key, parameters: Parameters, logits: Float64Array): Idea {
  const { edit, editSd, inter, reach, unlock, hooks, hookActs } = parameters;
  const isHook = uniform(named(key, "hook")) < hooks;
  // A hook does more when it acts, so that on average it is worth as much as any other edit.
  const strength = isHook ? 1 / hookActs : 1;
  const common = edit + editSd * normal(named(key, "common"));
  const unlockedShare = -unlock * Math.log(uniform(named(key, "unlocks")));
  const [reached, unlocked, own] = [named(key, "reach"), named(key, "unlock"), named(key, "own")];
  const shifts = logits.map((logit, task) => {
    if (logit < LOCKED_LOGIT && uniform(subkey(unlocked, task)) < unlockedShare) {
      return UNLOCKED_LOGIT - logit;
    }
    if (uniform(subkey(reached, task)) > reach) return 0;
    return strength * (common + inter * normal(subkey(own, task)));
  });
  return { key, isHook, shifts };
}
