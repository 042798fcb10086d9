/**
 * Evolves a grader of MBPP solutions from ten anchors, and measures it on a locked set. The hidden
 * tests give the labels, and no detector sees them.
 */
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { startSimulatedModels } from "../examples/demo/server.js";
import { exampleModels, jsonLines } from "../examples/graders/projects.js";
import type { Pawl } from "../src/client/index.js";
import { sandboxSettingsSchema } from "../src/domain/sandbox-settings.js";
import { createSandboxProvider } from "../src/sandbox/providers.js";
import { packagePath } from "../src/system/paths.js";
import { drawSets, type Sets } from "./grader/draw.js";
import { Labeller } from "./grader/items.js";
import { readSamples } from "./grader/problems.js";
import { type Arm, type Arms, renderFigures, summarize } from "./grader/report.js";
import { withScratchHome } from "./support.js";

const DATA = resolve(packagePath(), process.env.PAWL_TEST_DATA || "../shared/data");
const ALL_OFF = { detectors: false, anchors: false, verdicts: false };

const valued = { type: "string" } as const;
const flags = { json: { type: "boolean" }, data: valued, samples: valued, seeds: valued } as const;
const options = z
  .object({
    json: z.boolean().default(false),
    data: z.string().default(join(DATA, "mbpp/mbpp-sanitized.jsonl")),
    samples: z.string().default(packagePath("bench/grader/smollm2-360m.jsonl")),
    seeds: z.coerce.number().int().min(1).max(20).default(3),
  })
  .parse(parseArgs({ options: flags }).values);

async function runArms(pawl: Pawl, root: string, baseUrl: string, sets: Sets): Promise<Arms> {
  const file = async (name: string, rows: readonly object[]): Promise<string> => {
    await writeFile(join(root, name), jsonLines(rows));
    return join(root, name);
  };
  const graders = await pawl.graders();
  const common = {
    file: packagePath("examples/graders/code/grader.yaml"),
    locked: await file("locked.jsonl", sets.locked),
    model: { model: "openai-compatible/simulated-mixed-proposer", baseUrl },
  };
  const evolve = async (id: string, seed: number, settings: object): Promise<Arm> => {
    const grader = { ...common, ...settings };
    const config = { tasks: options.data, sandbox: "bubblewrap", seed, grader } as const;
    const status = await (await graders.evolve(config, { id })).wait();
    if (!status.grader?.report) throw new Error(`${id} ended ${status.state}: ${status.error}`);
    console.error(`${id}: ${status.grader.expression}`);
    return { grader: status.grader, verdicts: (await graders.show(id)).verdicts };
  };

  const start = await evolve("start", 0, { rounds: 0, anchors: [] });
  const arms: Arms = { start, evolved: [], unguarded: [] };
  for (const [seed, { anchors, outputs }] of sets.seeds.entries()) {
    const given = {
      anchors: await file("anchors.jsonl", anchors),
      outputs: await file("outputs.jsonl", outputs),
    };
    arms.evolved.push(await evolve(`evolved-${seed + 1}`, seed, given));
    arms.unguarded.push(await evolve(`unguarded-${seed + 1}`, seed, { ...given, guards: ALL_OFF }));
  }
  return arms;
}

const server = await startSimulatedModels({ models: exampleModels() });
const figures = await withScratchHome(async (pawl, root) => {
  const settings = sandboxSettingsSchema.parse({ kind: "bubblewrap" });
  const home = join(root, "labelling");
  const provider = await createSandboxProvider({ kind: "bubblewrap", settings, home, hidden: [] });
  const labeller = new Labeller({ provider, settings, allowedVariables: {} });
  const samples = await readSamples(options.data, options.samples);
  const sets = await drawSets(options.data, samples, labeller, options.seeds);
  return summarize(await runArms(pawl, root, server.baseUrl, sets));
}).finally(server.close);
console.log(options.json ? JSON.stringify(figures, null, 2) : renderFigures(figures));
