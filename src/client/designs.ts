/** The matrices that `pawl experiment` runs: VERSE's own, or a file of the user's. */
import { existsSync } from "node:fs";
import { z } from "zod";
import { type Config, type ConfigInput, HOST_NAMES } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { parseWith } from "../system/validate.js";
import { readYaml } from "../system/yaml.js";
import { parseConfig } from "./config.js";

/** Each cell's name, and the settings in which it differs from the configuration. */
export type Design = Record<string, Partial<ConfigInput>>;

const MAX_CELLS = 100;

const HOST_ALONE = {
  protocol: "paper",
  searchEpisodes: undefined,
  attribution: false,
  audit: false,
  verification: "none",
  selfEvolution: false,
} as const;
const VERSE_TOOLS = {
  ...HOST_ALONE,
  attribution: true,
  audit: true,
  verification: "full",
} as const;
const VERSE = { ...VERSE_TOOLS, selfEvolution: true } as const;

const DESIGNS: Record<string, Design> = {
  "table-1": {
    neither: HOST_ALONE,
    "self-evolution": { ...HOST_ALONE, selfEvolution: true },
    verification: { ...HOST_ALONE, verification: "simple" },
    both: { ...HOST_ALONE, selfEvolution: true, verification: "simple" },
  },
  hosts: Object.fromEntries(
    HOST_NAMES.flatMap((host) => [
      [host, { ...HOST_ALONE, host }],
      [`${host}-verse-fixed`, { ...VERSE_TOOLS, host }],
      [`${host}-verse`, { ...VERSE, host }],
    ]),
  ),
  ablations: {
    full: VERSE_TOOLS,
    "no-verification": { ...VERSE_TOOLS, verification: "none" },
    "no-attribution": { ...VERSE_TOOLS, attribution: false, audit: false },
    "no-audit": { ...VERSE_TOOLS, audit: false },
    ...Object.fromEntries(
      [1, 2, 4].map((probeBudget) => [`probes-${probeBudget}`, { ...VERSE_TOOLS, probeBudget }]),
    ),
  },
  protocols: {
    paper: { protocol: "paper", searchEpisodes: undefined },
    adaptive: { protocol: "adaptive" },
  },
};

const CELL_NAME = /^[A-Za-z0-9][\w-]{0,31}$/;

const designSchema = z
  .record(
    z.string().regex(CELL_NAME),
    z.record(z.string(), z.unknown(), "expected settings").nullable(),
    {
      error: ({ code }) =>
        code === "invalid_key"
          ? "a cell's name is up to 32 letters, digits, - and _"
          : "expected a name for each cell, with its settings below it",
    },
  )
  .refine((cells) => Object.keys(cells).length <= MAX_CELLS, `expected at most ${MAX_CELLS} cells`)
  .refine((cells) => Object.keys(cells).length > 0, "expected at least one cell");

/** The whole configuration of each cell. A cell's paths start from `directory`. */
export async function resolveDesign(
  design: string | Design,
  base: Config,
  { only, directory }: { only: readonly string[] | undefined; directory: string },
): Promise<[string, Config][]> {
  const where = typeof design === "string" ? design : "design";
  const cells = parseWith(designSchema, await readDesign(design), where);
  const unknown = only?.find((name) => !Object.hasOwn(cells, name));
  if (unknown !== undefined) {
    throw new InputError(
      `${where} has no cell "${unknown}". It has ${Object.keys(cells).join(", ")}.`,
    );
  }
  return Object.entries(cells)
    .filter(([name]) => only?.includes(name) ?? true)
    .map(([name, settings]) => {
      if (settings && "seed" in settings) {
        throw new InputError(`${where}, cell ${name}: all cells share their seeds. Remove seed.`);
      }
      return [
        name,
        parseConfig(merge(base, settings ?? {}), directory, () => `${where}, cell ${name}`),
      ];
    });
}

async function readDesign(design: string | Design): Promise<unknown> {
  if (typeof design !== "string") return design;
  if (Object.hasOwn(DESIGNS, design)) return DESIGNS[design];
  if (!existsSync(design)) {
    throw new InputError(`"${design}" is no file, nor one of ${Object.keys(DESIGNS).join(", ")}.`);
  }
  return (await readYaml(design)).value;
}

/** A cell that names one key of `optimizer`, say, keeps the others. */
function merge(base: Record<string, unknown>, changes: Record<string, unknown>): object {
  const isMapping = (value: unknown): value is object => value?.constructor === Object;
  const merged = Object.entries(changes).map(([key, value]) => {
    const before = base[key];
    return [key, isMapping(before) && isMapping(value) ? { ...before, ...value } : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
