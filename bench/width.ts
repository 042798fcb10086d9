/**
 * Times a suite of 10,000 tasks, the refusal of oversized input, and each command that reads a run,
 * on a small run and a large one. Exits with 1 if a command does not end as it should.
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { loadTasks } from "../src/tasks/load.js";
import { splitTasks } from "../src/tasks/split.js";
import { writeAnswerTasks } from "./cluster/answer-tasks.js";
import { inventEvolution } from "./dashboard/invented-runs.js";
import { inventJournal } from "./dashboard/journals.js";
import { RunWriter } from "./dashboard/run-writer.js";
import { withScratchHome } from "./support.js";
import { timeCommand } from "./width/command.js";
import { OVERSIZED, row, writeFiles } from "./width/oversized.js";

const SUITE_TASKS = 10_000;
const SIZES = {
  small: { steps: 10, shape: { train: 20, validation: 10, test: 20, rounds: 2 } },
  large: { steps: 1000, shape: { train: 400, validation: 200, test: 430, rounds: 20 } },
};
const NAMES_A_LIMIT = /limit|at most|too big|too many|deep|excessive|over \d|more than/i;

type Result = { case: string; ms: number; peakMb?: number; problem?: string };

async function timeSuites(root: string): Promise<Result[]> {
  writeFiles(root, {
    "rows.jsonl": Array.from({ length: SUITE_TASKS }, (_, n) => row(n)).join(""),
  });
  await writeAnswerTasks(join(root, "folders"), SUITE_TASKS);
  const results: Result[] = [];
  for (const name of ["rows.jsonl", "folders"]) {
    const began = performance.now();
    const dealt = Object.values(splitTasks((await loadTasks(join(root, name))).tasks, 1)).flat()
      .length;
    const ms = Math.round(performance.now() - began);
    results.push({
      case: `load and split ${name}`,
      ms,
      ...(dealt !== SUITE_TASKS && { problem: `${dealt} tasks` }),
    });
  }
  return results;
}

function timeRefusals(root: string): Result[] {
  return Object.entries(OVERSIZED).map(([name, { args, files }]) => {
    const folder = join(root, "oversized");
    writeFiles(folder, files());
    const { code, said, ...cost } = timeCommand(args, join(root, "home"), folder);
    rmSync(folder, { recursive: true });
    const isRefused = (code === 1 || code === 2) && NAMES_A_LIMIT.test(said);
    return { case: `refuse ${name}`, ...cost, ...(!isRefused && { problem: said.slice(0, 300) }) };
  });
}

async function timeReads(root: string, size: keyof typeof SIZES): Promise<Result[]> {
  const home = join(root, size);
  const writer = new RunWriter(home, "evolution");
  const { run, store } = writer;
  const conclusion = await inventEvolution(writer, SIZES[size].shape);
  const key = {
    purpose: "rerun/1",
    harness: (await store.runs.state(run)).progress.best,
    task: 0,
    repeat: 0,
  };
  const episode = await writer.episode(key, inventJournal(SIZES[size].steps, writer.random), false);
  await store.runs.conclude(run, conclusion);
  await writer.close();

  const commands = [
    "list",
    `status ${run}`,
    `wait ${run}`,
    `episodes ${run}`,
    `episode ${episode}`,
    `episode ${episode} --atif`,
    `audit ${run}`,
    `optimizer versions ${run}`,
    `optimizer actions ${run}`,
    `export ${run} --to ${size}-export`,
    `report ${run}`,
    `backup ${size}-backup`,
    `delete ${run}`,
    `restore ${size}-backup`,
  ];
  return commands.map((command) => {
    const { code, said, ...cost } = timeCommand(command.split(" "), home, root);
    const name = `${command.replace(episode, "ID")} (${size})`;
    return { case: name, ...cost, ...(code !== 0 && { problem: said.slice(0, 300) }) };
  });
}

const { json } = parseArgs({ options: { json: { type: "boolean" } } }).values;
const results = await withScratchHome(async (_, root) => [
  ...(await timeSuites(root)),
  ...timeRefusals(root),
  ...(await timeReads(root, "small")),
  ...(await timeReads(root, "large")),
]);
if (json) console.log(JSON.stringify({ results }, null, 2));
else console.table(results);
process.exitCode = results.some(({ problem }) => problem) ? 1 : 0;
