import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { packagePath } from "../../src/system/paths.js";
import { parseListing } from "./listing.js";
import { WEAKNESSES } from "./weaknesses.js";

const CASE_LINE = /^(?<name>\w+): (?<call>.+) => (?<expected>.+)$/;

const caseSchema = z.object({ name: z.string(), call: z.string(), expected: z.string() });
export type TestCase = z.infer<typeof caseSchema>;

const taskSchema = z
  .strictObject({
    id: z.string().regex(/^[a-z]+(-[a-z]+)+$/),
    module: z.string().regex(/^[a-z]+$/),
    /** How the simulated executor goes wrong here, when it does. No task folder shows it. */
    weakness: z.enum(WEAKNESSES),
    difficulty: z.enum(["easy", "medium", "hard", "stubborn"]),
    /** A package that the report mentions, and that cannot be installed. */
    library: z.string().optional(),
    report: z.string(),
    code: z.string().transform(parseListing),
    /** The first case shows the headline bug, and the second shows the edge case. */
    cases: z
      .string()
      .transform((text): unknown[] =>
        text
          .trimEnd()
          .split("\n")
          .map((line) => ({ ...CASE_LINE.exec(line)?.groups })),
      )
      .pipe(z.array(caseSchema).min(3)),
  })
  .refine(
    ({ weakness, library }) => (weakness === "installs-packages") === (library !== undefined),
    "a task names a library if, and only if, its weakness is installs-packages",
  );

export type DemoTask = z.output<typeof taskSchema>;

export function loadCatalog(): DemoTask[] {
  return readdirSync(packagePath("examples", "demo", "tasks"))
    .filter((name) => name.endsWith(".yaml"))
    .sort()
    .flatMap((name) => readData(z.array(taskSchema), "tasks", name));
}

export function readData<Data>(schema: z.ZodType<Data>, ...segments: string[]): Data {
  const path = packagePath("examples", "demo", ...segments);
  const result = schema.safeParse(parse(readFileSync(path, "utf8")));
  if (!result.success) throw new Error(`${path}:\n${z.prettifyError(result.error)}`);
  return result.data;
}
