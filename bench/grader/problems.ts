import { z } from "zod";
import { readText } from "../../src/system/text.js";

type Problem = { task_id: string; prompt: string };

async function readLines<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await readText(path)).split("\n").filter(Boolean);
  return lines.map((line) => schema.parse(JSON.parse(line)));
}

export function readProblems(path: string): Promise<Problem[]> {
  return readLines(path, z.object({ task_id: z.string(), prompt: z.string() }));
}

/** A prompt that ends in a line break splits the indentation's token, and the model then stops. */
export function openingOf({ prompt }: Problem): string {
  return prompt.trimEnd();
}

/** What the model wrote after each task's opening. */
export async function readCompletions(path: string): Promise<Map<string, string>> {
  const rows = await readLines(path, z.object({ task_id: z.string(), completion: z.string() }));
  return new Map(rows.map(({ task_id, completion }) => [task_id, completion]));
}

/** The model's whole solution of each task that it completed. */
export async function readSamples(data: string, path: string): Promise<Map<string, string>> {
  const completions = await readCompletions(path);
  const completed = (await readProblems(data)).filter(({ task_id }) => completions.has(task_id));
  return new Map(
    completed.map((row) => [row.task_id, openingOf(row) + completions.get(row.task_id)]),
  );
}
