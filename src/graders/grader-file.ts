import { stringify } from "yaml";
import { InputError } from "../domain/errors.js";
import {
  expressionOf,
  GRADER_LIMITS,
  type Grader,
  graderSchema,
  leavesOf,
} from "../domain/grader.js";
import { evaluate } from "../harness/code/evaluate.js";
import { parseWith } from "../system/validate.js";
import { readYaml } from "../system/yaml.js";
import { invocationOf } from "./detect.js";

export async function readGrader(path: string): Promise<Grader> {
  const grader = parseWith(graderSchema, (await readYaml(path)).value, path);
  const names = Object.keys(grader.detectors);
  const leaves = leavesOf(expressionOf(grader));
  if (Math.max(names.length, leaves.length) > GRADER_LIMITS.detectors) {
    throw new InputError(`${path}: a grader has at most ${GRADER_LIMITS.detectors} detectors.`);
  }
  if (leaves.length === 0) throw new InputError(`${path}: name a detector in failsWhen or always.`);
  const unknown = leaves.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${path}: there is no detector "${unknown}". It has ${names.join(", ")}.`);
  }
  for (const [name, { code }] of Object.entries(grader.detectors)) {
    const problem = code && (await problemWith(code));
    if (problem) throw new InputError(`${path}: detectors.${name}.code: ${problem}`);
  }
  return grader;
}

export function graderAsYaml(grader: Grader): string {
  return stringify(grader, { lineWidth: 0, aliasDuplicateObjects: false });
}

async function problemWith(code: string): Promise<string | undefined> {
  const listed = await evaluate(invocationOf(code, null, []));
  if (listed.kind === "failed") return listed.failure.message;
  const exports = listed.kind === "returned" ? Object.keys(listed.value ?? {}) : [];
  return exports.includes("detect") ? undefined : "it must export a function named detect";
}
