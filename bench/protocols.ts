/**
 * `pawl run` on the demo suite and its simulated models, under both protocols with the same seeds.
 * `adaptive` is given a third of the episodes that `paper` spent on that seed's search.
 */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { z } from "zod";
import { startSimulatedModels } from "../examples/demo/server.js";
import { type ConfigInput, Pawl, points, type RunStatus } from "../src/client/index.js";
import { acrossRuns } from "../src/search/across-runs.js";
import { packagePath } from "../src/system/paths.js";
import { run, withScratchHome } from "./support.js";

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    seeds: { type: "string", default: "10" },
    rounds: { type: "string", default: "6" },
    /** A folder to work in and keep. Runs that are finished there are not made again. */
    keep: { type: "string" },
    "paper-only": { type: "boolean" },
  },
});
const count = z.coerce.number().int().positive();
const settings = z.object({ seeds: count, rounds: count }).parse(flags);

type Outcome = { gain: number; searchEpisodes: number };
type Pair = { seed: number; paper: Outcome; adaptive: Outcome };

async function measure(pawl: Pawl, root: string): Promise<Pair[]> {
  const suite = join(root, "suite");
  await run(process.execPath, [packagePath("dist/examples/demo/write-suite.js"), suite]);
  const models = await startSimulatedModels();
  const role = (name: string): { model: string; baseUrl: string } => ({
    model: `openai-compatible/simulated-${name}`,
    baseUrl: models.baseUrl,
  });

  const evolve = async (changes: Partial<ConfigInput>): Promise<Outcome> => {
    const id = `${changes.protocol}-${changes.seed}`;
    if (!(await pawl.list()).some((known) => known.id === id)) {
      const config: ConfigInput = {
        tasks: "tasks",
        harness: "harness",
        executor: role("executor"),
        optimizer: role("optimizer"),
        rounds: settings.rounds,
        // The simulated optimizer does not read attributions, and they take half of a run's time.
        attribution: false,
        // A test that stops early overstates a gain a little, which would favour `adaptive`.
        testRepeats: 1,
        ...changes,
      };
      await writeFile(join(suite, "pawl.yaml"), stringify(config));
      await run(process.execPath, [packagePath("dist/src/cli/main.js"), "run", "--id", id], {
        cwd: suite,
        env: { ...process.env, PAWL_HOME: join(root, "home") },
      });
    }
    const { result, spent } = (await pawl.wait(id)) as RunStatus<"evolution">;
    if (!result) throw new Error(`Run ${id} did not complete.`);
    const testEpisodes = result.reports.reduce((sum, { episodes }) => sum + episodes, 0);
    const outcome = { gain: result.test.difference, searchEpisodes: spent.episodes - testEpisodes };
    console.error(`${id}: ${points(outcome.gain)} points for ${outcome.searchEpisodes} episodes`);
    return outcome;
  };

  try {
    const pairs: Pair[] = [];
    for (let seed = 1; seed <= settings.seeds; seed++) {
      const paper = await evolve({ seed, protocol: "paper" });
      if (flags["paper-only"]) continue;
      const searchEpisodes = Math.floor(paper.searchEpisodes / 3);
      const adaptive = await evolve({ seed, protocol: "adaptive", searchEpisodes });
      if (adaptive.searchEpisodes > searchEpisodes) throw new Error(`Seed ${seed} overspent.`);
      pairs.push({ seed, paper, adaptive });
    }
    return pairs;
  } finally {
    await models.close();
  }
}

async function inKeptFolder(root: string): Promise<Pair[]> {
  await mkdir(root, { recursive: true });
  const pawl = new Pawl({ home: join(root, "home") });
  return measure(pawl, root).finally(async () => {
    await pawl.down();
    await pawl.close();
  });
}

const pairs = await (flags.keep ? inKeptFolder(flags.keep) : withScratchHome(measure));
if (pairs.length > 0) {
  const summary = (protocol: "paper" | "adaptive"): { gain: number; searchEpisodes: number } => ({
    gain: acrossRuns(pairs.map((pair) => pair[protocol].gain)).mean,
    searchEpisodes: acrossRuns(pairs.map((pair) => pair[protocol].searchEpisodes)).mean,
  });
  const difference = acrossRuns(pairs.map(({ paper, adaptive }) => adaptive.gain - paper.gain));
  const report = {
    simulated: true,
    paper: summary("paper"),
    adaptive: summary("adaptive"),
    difference,
    pairs,
  };
  const line = (protocol: "paper" | "adaptive"): string =>
    `${protocol}: ${points(report[protocol].gain)} points for ${Math.round(report[protocol].searchEpisodes)} episodes`;
  const interval = difference.interval?.map(points).join(" to ") ?? "unknown";
  console.log(
    flags.json
      ? JSON.stringify(report, null, 2)
      : `On simulated models, over ${pairs.length} seeds:\n${line("paper")}\n${line("adaptive")}\nadaptive - paper: ${points(difference.mean)} points (95% interval ${interval})`,
  );
}
