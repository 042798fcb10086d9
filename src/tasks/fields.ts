import { z } from "zod";

function spelling(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, "");
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An object whose keys may be in any case (`Task_ID`, `taskId`). Unknown keys are dropped. */
export function table<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = new Map(Object.keys(shape).map((key) => [spelling(key), key]));
  return z.preprocess((value, context) => {
    if (!isTable(value)) return value;
    const fields: Record<string, unknown> = {};
    for (const [written, field] of Object.entries(value)) {
      const key = known.get(spelling(written));
      if (key === undefined) continue;
      if (key in fields) context.addIssue({ code: "custom", path: [key], message: "given twice" });
      fields[key] = field;
    }
    return fields;
  }, z.object(shape));
}

/** An accent can be saved in two ways, and macOS prefers the other one. */
export function cleanName(name: string): string {
  return name.trim().normalize("NFC");
}

export const nameSchema = z
  .union([z.string(), z.number(), z.bigint()], { error: "expected text or a number" })
  .transform((name) => cleanName(String(name)));

export const textSchema = z.string({
  error: ({ input }) => (input == null ? "missing" : "expected text"),
});

/** Text with Unix line ends. */
export const linesSchema = textSchema.transform((text) => text.replaceAll("\r\n", "\n"));

/** Tools that export tables often write a nested value as a string of JSON. */
export function orAsJson<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => {
    try {
      return typeof value === "string" ? JSON.parse(value) : value;
    } catch {
      return value;
    }
  }, schema);
}
