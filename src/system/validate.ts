import type { z } from "zod";
import { InputError } from "../domain/errors.js";

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** Parses input from outside. `where` names the file and the place in it. */
export function parseWith<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(`${where}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
