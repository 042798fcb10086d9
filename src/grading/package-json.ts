import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseJson } from "../models/json.js";

/** They describe the package's own code. Any other key may steer a runner, or stand in for one. */
const OWN_KEYS = ["version", "description", "type", "main", "module", "exports", "types", "files"];

const objectSchema = z.record(z.string(), z.unknown());

function parse(text: string): Record<string, unknown> | undefined {
  return objectSchema.safeParse(parseJson(text)).data;
}

/** The original with those of the agent's edits that cannot steer the tests, if there are any. */
export function harmlessEdits(
  original: string,
  edited: string,
): { text: string; whole: boolean } | undefined {
  const [before, after] = [parse(original), parse(edited)];
  if (!before || !after) return undefined;
  const kept = { ...before };
  for (const key of OWN_KEYS) {
    if (key in after) kept[key] = after[key];
    else delete kept[key];
  }
  // The tests may use an alias that exists, so aliases can only be added, and only to a package with none.
  if (!("imports" in before) && "imports" in after) kept.imports = after.imports;
  if (isDeepStrictEqual(kept, before)) return undefined;
  const whole = isDeepStrictEqual(kept, after);
  return { text: whole ? edited : JSON.stringify(kept, null, 2), whole };
}
