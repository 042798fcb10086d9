import { z } from "zod";
import { readText } from "../../src/system/text.js";

async function readLines<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await readText(path)).split("\n").filter(Boolean);
  return lines.map((line) => schema.parse(JSON.parse(line)));
}

export function readProblems(path: string): Promise<{ task_id: string; prompt: string }[]> {
  return readLines(path, z.object({ task_id: z.string(), prompt: z.string() }));
}

/** The model's solution of each task. */
export async function readSamples(path: string): Promise<Map<string, string>> {
  const rows = await readLines(path, z.object({ task_id: z.string(), output: z.string() }));
  return new Map(rows.map(({ task_id, output }) => [task_id, output]));
}
