import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { CONTENDERS, type PolicyName } from "./contenders.js";
import { type Parameters, parametersSchema, WORLDS } from "./worlds.js";

const USAGE =
  "Usage: npm run bench:search -- [--json] [--seeds 500] [--budget N] [--policies a,b] [--worlds a,b] [--world FILE]";

export type Options = {
  json: boolean;
  seeds: number;
  budget?: number | undefined;
  policies?: PolicyName[] | undefined;
  worlds: [name: string, parameters: Parameters][];
};

const count = z.coerce.number().int().min(1);
const listOf = <Name extends string>(names: readonly Name[]): z.ZodType<Name[], string> =>
  z
    .string()
    .transform((text) => [...new Set(text.split(","))])
    .pipe(z.array(z.enum(names)));

const flagsSchema = z.object({
  json: z.boolean().default(false),
  seeds: count.default(500),
  budget: count.optional(),
  policies: listOf(Object.keys(CONTENDERS) as PolicyName[]).optional(),
  worlds: listOf([...WORLDS.keys()]).optional(),
  world: z.string().optional(),
});

export function readOptions(): Options {
  try {
    const text = { type: "string" } as const;
    const { values } = parseArgs({
      options: {
        json: { type: "boolean" },
        seeds: text,
        budget: text,
        policies: text,
        worlds: text,
        world: text,
      },
    });
    const { world: file, worlds: names, ...flags } = flagsSchema.parse(values);
    const worlds = [...WORLDS].filter(([name]) => names?.includes(name) ?? file === undefined);
    return { ...flags, worlds: file === undefined ? worlds : [...worlds, readWorld(file)] };
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    console.error(`${problem}\n${USAGE}`);
    process.exit(2);
  }
}

function readWorld(file: string): [string, Parameters] {
  // npm starts scripts in the package's folder, and says here where the user was.
  const text = readFileSync(resolve(process.env.INIT_CWD ?? "", file), "utf8");
  return [basename(file, ".json"), parametersSchema.parse(JSON.parse(text))];
}
