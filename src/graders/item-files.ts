/** Outputs and their labels, as users keep them: in JSON Lines or CSV. */
import { extname } from "node:path";
import Papa from "papaparse";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { GRADER_LIMITS, type Label } from "../domain/grader.js";
import { readText } from "../system/text.js";
import { parseWith } from "../system/validate.js";
import { linesSchema, nameSchema, table } from "../tasks/fields.js";
import { type PlacedRow, splitRows } from "../tasks/rows.js";

export const MAX_ITEMS_MEGABYTES = 64;
/** A space after each one must not become the first character of an output. */
const DELIMITERS = [", ", "; ", ",", ";", "\t"];
const WORDS: Record<Label, string[]> = {
  pass: ["pass", "passed", "yes", "y", "true", "1", "1.0", "good", "correct"],
  fail: ["fail", "failed", "no", "n", "false", "0", "0.0", "bad", "wrong", "incorrect"],
};

export const writtenLabelSchema = z.unknown().transform((value, context): Label => {
  const word = String(value).trim().toLowerCase();
  if (WORDS.pass.includes(word)) return "pass";
  if (WORDS.fail.includes(word)) return "fail";
  const found =
    value == null || word === "" ? "missing" : `${JSON.stringify(word.slice(0, 40))} is no label`;
  context.addIssue(`${found}; write pass or fail (or yes and no, true and false, 1 and 0)`);
  return z.NEVER;
});

const noteSchema = nameSchema.nullish().transform((text) => text?.slice(0, 1000) || undefined);
const limit = GRADER_LIMITS.outputCharacters;
const fields = {
  task: nameSchema.optional(),
  task_id: nameSchema.optional(),
  output: linesSchema.refine(({ length }) => length <= limit, `over ${limit} characters`),
};
const unlabelledSchema = table(fields);
const labelledSchema = table({
  ...fields,
  label: z.preprocess((value) => value ?? null, writtenLabelSchema),
  reason: noteSchema,
  group: noteSchema,
});

/** `where` names the file and the row. */
export type Row = { task: string; output: string; where: string };
export type LabelledRow = Row & { label: Label; reason?: string; group?: string };

export function readUnlabelled(path: string): Promise<Row[]> {
  return readRows(path, unlabelledSchema);
}

export function readLabelled(path: string): Promise<LabelledRow[]> {
  return readRows(path, labelledSchema);
}

export function isJsonLines(path: string): boolean {
  return /^\.(jsonl|ndjson)$/i.test(extname(path));
}

async function readRows<T extends { task?: string; task_id?: string }>(
  path: string,
  schema: z.ZodType<T>,
): Promise<(Omit<T, "task_id"> & { task: string; where: string })[]> {
  const isTable = /^\.(csv|tsv)$/i.test(extname(path));
  if (!isTable && !isJsonLines(path) && !/\.json$/i.test(path)) {
    throw new InputError(`${path}: expected a .jsonl, .json, .csv or .tsv file.`);
  }
  const text = await readText(path, MAX_ITEMS_MEGABYTES);
  const rows = isTable ? splitTable(text, path) : splitRows(text, path);
  if (rows.length > GRADER_LIMITS.items) {
    throw new InputError(
      `${path}: it has ${rows.length} rows; the limit is ${GRADER_LIMITS.items}.`,
    );
  }
  return rows.map(({ place, row }) => {
    const where = `${path}, ${place}`;
    const { task_id, ...parsed } = parseWith(schema, row, where);
    const task = parsed.task || task_id;
    if (!task) throw new InputError(`${where}: task: missing`);
    return { ...parsed, task, where };
  });
}

/** Rows are numbered as a spreadsheet shows them. */
function splitTable(text: string, path: string): PlacedRow[] {
  const isHeader = (cells: readonly string[]): boolean =>
    [/^task[ _-]?(id)?$/i, /^output$/i].every((name) =>
      cells.some((cell) => name.test(cell.trim())),
    );
  // Outputs are full of commas and semicolons, so the header alone tells which one divides columns.
  const delimiter = DELIMITERS.find((candidate) =>
    Papa.parse<string[]>(text, { delimiter: candidate, preview: 20 }).data.some(isHeader),
  );
  if (!delimiter) {
    if (text.trim() === "") return [];
    throw new InputError(
      `${path}: no header row names the columns task, output and label, with commas, semicolons or tabs between them.`,
    );
  }
  // The parser would take such a quote for text, and divide the cell that it opens.
  if (delimiter.endsWith(" ") && new RegExp(`${delimiter.trim()}"(?!")`).test(text)) {
    throw new InputError(
      `${path}: the header has a space after each "${delimiter.trim()}", and a quoted cell has none before it. Put one after every separator, or after none.`,
    );
  }
  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  const [problem] = errors;
  if (problem) throw new InputError(`${path}, row ${(problem.row ?? 0) + 1}: ${problem.message}.`);

  const top = data.findIndex(isHeader);
  const header = data[top] as string[];
  return data.flatMap((cells, index) => {
    if (index <= top || cells.every((cell) => cell.trim() === "")) return [];
    const place = `row ${index + 1}`;
    if (cells.slice(header.length).some((cell) => cell.trim() !== "")) {
      throw new InputError(
        `${path}, ${place}: it has more cells than the header. Put an output that holds "${delimiter}" between double quotes.`,
      );
    }
    return { place, row: Object.fromEntries(header.map((name, at) => [name, cells[at]])) };
  });
}
