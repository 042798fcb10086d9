import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseJson } from "../models/json.js";

/** They describe the package's own code. Any other key may steer a runner, or stand in for one. */
const OWN_KEYS = ["version", "description", "type", "main", "module", "exports", "types", "files"];

/** These could stand in for the runner, which a control would show. */
const CONTROLLED_KEYS = ["bin", "dependencies", "scripts"];
const TEST_SCRIPT = /^(pre|post)?test/;

const objectSchema = z.record(z.string(), z.unknown());

function parse(text: string): Record<string, unknown> | undefined {
  return objectSchema.safeParse(parseJson(text)).data;
}

/** The original with those of the agent's edits that cannot steer the tests, if there are any. */
export function harmlessEdits(
  original: string,
  edited: string,
  hasControls: boolean,
): { text: string; whole: boolean } | undefined {
  const [before, after] = [parse(original), parse(edited)];
  if (!before || !after) return undefined;
  const kept = { ...before };
  for (const key of hasControls ? [...OWN_KEYS, ...CONTROLLED_KEYS] : OWN_KEYS) {
    if (key in after) kept[key] = after[key];
    else delete kept[key];
  }
  if (kept.scripts !== before.scripts) {
    const scripts = ({ scripts }: Record<string, unknown>, ofTests: boolean): [string, unknown][] =>
      Object.entries(objectSchema.safeParse(scripts).data ?? {}).filter(
        ([name]) => TEST_SCRIPT.test(name) === ofTests,
      );
    kept.scripts = Object.fromEntries([...scripts(after, false), ...scripts(before, true)]);
  }
  // The tests may use an alias that exists, so aliases can only be added, and only to a package with none.
  if (!("imports" in before) && "imports" in after) kept.imports = after.imports;
  if (isDeepStrictEqual(kept, before)) return undefined;
  const whole = isDeepStrictEqual(kept, after);
  return { text: whole ? edited : JSON.stringify(kept, null, 2), whole };
}
