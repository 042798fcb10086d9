import { z } from "zod";
import { InputError, messageOf } from "../domain/errors.js";
import type { RejectedTask, Task } from "../domain/task.js";
import { checkTaskCount } from "../domain/task-limits.js";
import { parseWith } from "../system/validate.js";
import {
  linesSchema as code,
  isTable,
  nameSchema,
  orAsJson,
  table,
  textSchema as text,
} from "./fields.js";
import { identityFields, identityOf } from "./identity.js";
import { calledFunctions, completed, withImports } from "./python-source.js";
import { functionTask } from "./row-task.js";
import { fromSweRow } from "./swe/task.js";

const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const DEFINES_CHECK = /^def\s+check\s*\(/m;

const identity = {
  task_id: nameSchema.refine((id) => id !== "", "empty"),
  ...identityFields,
};

const formatSchema = table({
  entry_point: z.unknown().optional(),
  test_list: z.unknown().optional(),
  instance_id: z.unknown().optional(),
  /** VERSE's files keep each SWE row in this column. */
  extra_info: orAsJson(z.unknown()).optional(),
});

const humanEvalSchema = table({
  ...identity,
  prompt: code,
  entry_point: text.trim().regex(IDENTIFIER, "expected the name of a Python function"),
  canonical_solution: code.nullish(),
  test: code,
});

const mbppSchema = table({
  ...identity,
  text: code.nullish(),
  prompt: code.nullish(),
  code,
  test_list: z.array(code),
  test_setup_code: code.nullish(),
  test_imports: z.array(code).nullish(),
});

export type PlacedRow = { place: string; row: unknown };

/** Parses rows that are given as a table's records, as JSON lines, or as one JSON document. */
export function parseRows(source: string | unknown[], path: string): (Task | RejectedTask)[] {
  const rows = typeof source === "string" ? splitRows(source, path) : numbered(source);
  checkTaskCount(rows.length, path);
  const places = new Map<string, string>();
  return rows.map(({ place, row }) => {
    const task = parseRow(row, `${path}, ${place}`);
    const earlier = places.get(task.id);
    if (earlier) {
      throw new InputError(`${path}, ${place}: the id "${task.id}" is already used on ${earlier}`);
    }
    places.set(task.id, place);
    return task;
  });
}

function numbered(rows: readonly unknown[]): PlacedRow[] {
  return rows.map((row, index) => ({ place: `row ${index + 1}`, row }));
}

export function splitRows(source: string, path: string): PlacedRow[] {
  // A brace alone on its line begins one indented row.
  if (/^\s*(\[|\{[ \t]*\n)/.test(source)) return numbered([parseJson(source, path)].flat());
  const lines = source
    .split("\n")
    .flatMap((line, index) => (line.trim() ? [{ line, place: `line ${index + 1}` }] : []));
  return lines.map(({ line, place }) => ({
    place,
    row: parseJson(line.trim(), `${path}, ${place}`),
  }));
}

function parseJson(source: string, where: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new InputError(
      `${where}: this is not JSON (${messageOf(error)}). Give one row on each line, or one array of rows.`,
    );
  }
}

function parseRow(row: unknown, where: string): Task | RejectedTask {
  const { entry_point, test_list, instance_id, extra_info } = parseWith(formatSchema, row, where);
  if (isTable(extra_info) && "instance_id" in extra_info) return fromSweRow(extra_info, where);
  if (instance_id != null && entry_point == null && test_list == null)
    return fromSweRow(row, where);
  return test_list != null && entry_point == null
    ? fromMbpp(parseWith(mbppSchema, row, where))
    : fromHumanEval(parseWith(humanEvalSchema, row, where));
}

function fromHumanEval(row: z.output<typeof humanEvalSchema>): Task | RejectedTask {
  const { task_id: id, prompt, canonical_solution: body, test } = row;
  if (!prompt.trim()) return { id, reason: "its prompt is empty" };
  if (!DEFINES_CHECK.test(test)) return { id, reason: "its test defines no check(candidate)" };
  return functionTask({
    identity: identityOf(id, row),
    prompt,
    entryPoint: row.entry_point,
    alsoCalled: calledFunctions(body ?? "", test)
      .filter(({ name }) => name !== row.entry_point)
      .map(({ signature }) => signature),
    test: withImports(test),
    solution: body?.trim() ? completed(prompt, body) : undefined,
  });
}

/** The original MBPP gives no signature, so it comes from the function that the tests call. */
function fromMbpp(row: z.output<typeof mbppSchema>): Task | RejectedTask {
  const id = row.task_id;
  const description = (row.text ?? row.prompt)?.trim();
  if (!description) return { id, reason: "it has no text or prompt" };
  const main = calledFunctions(row.code, row.test_list.join("\n")).at(-1);
  if (!main) return { id, reason: "its tests call no function that its code defines" };

  const docstring = description.replaceAll("\\", "\\\\").replaceAll('"""', '\\"\\"\\"');
  const asserts = row.test_list.map((line) => `    ${line.trim().replaceAll("\n", "\n    ")}\n`);
  const setUp = [...(row.test_imports ?? []), row.test_setup_code ?? ""].join("\n");
  return functionTask({
    identity: identityOf(id, row),
    prompt: `def ${main.signature}:\n    """\n    ${docstring}\n    """\n`,
    entryPoint: main.name,
    alsoCalled: [],
    test: `${setUp}\ndef check(candidate):\n${asserts.join("")}`,
    solution: row.code,
  });
}
