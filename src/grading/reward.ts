import { z } from "zod";
import { messageOf } from "../domain/errors.js";

const QUOTED_CHARACTERS = 40;

type Reward = number | { problem: string };

const tableSchema = z.record(z.string(), z.unknown());

/** From the text of `reward.json`, or else of `reward.txt`. */
export function readReward(json: string | undefined, text: string | undefined): Reward {
  if (json !== undefined) return rewardInJson(json);
  if (text === undefined) return { problem: "there is neither reward.json nor reward.txt" };
  const written = text.trim();
  if (written && Number.isFinite(Number(written))) return Number(written);
  const quoted = JSON.stringify(written.slice(0, QUOTED_CHARACTERS));
  return { problem: `reward.txt holds ${quoted}, which is not a number` };
}

function rewardInJson(json: string): Reward {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return { problem: `reward.json is not JSON (${messageOf(error)})` };
  }
  const table = typeof value === "number" ? { reward: value } : tableSchema.safeParse(value).data;
  // Without a `reward` key every value counts, since one that is passed over might be the failure.
  const keys = table && "reward" in table ? ["reward"] : Object.keys(table ?? {});
  if (!table || keys.length === 0) {
    return { problem: "reward.json holds neither a number nor an object with one" };
  }
  const odd = keys.find((key) => !Number.isFinite(table[key]));
  if (odd === undefined) return Math.min(...keys.map((key) => Number(table[key])));
  return { problem: `"${odd.slice(0, QUOTED_CHARACTERS)}" in reward.json is not a number` };
}
