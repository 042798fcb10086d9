import { parseDocument, stringify } from "yaml";
import { InputError, messageOf } from "../domain/errors.js";
import {
  expressionOf,
  GRADER_LIMITS,
  type Grader,
  graderSchema,
  leavesOf,
} from "../domain/grader.js";
import { evaluate } from "../harness/code/evaluate.js";
import { readText } from "../system/text.js";
import { parseWith } from "../system/validate.js";
import { invocationOf } from "./detect.js";

export async function readGrader(path: string): Promise<Grader> {
  const grader = parseWith(graderSchema, parseYaml(await readText(path), path), path);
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

function parseYaml(text: string, path: string): unknown {
  try {
    const document = parseDocument(text, { logLevel: "silent" });
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error).split(":\n")[0]}`);
  }
}

async function problemWith(code: string): Promise<string | undefined> {
  const listed = await evaluate(invocationOf(code, null, []));
  if (listed.kind === "failed") return listed.failure.message;
  const exports = listed.kind === "returned" ? Object.keys(listed.value ?? {}) : [];
  return exports.includes("detect") ? undefined : "it must export a function named detect";
}
