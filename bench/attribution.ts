/**
 * Injects one faulty step into each of many passing episodes, and counts how often
 * `pawl.attribute` names it. Every other episode has its uninjected twin beside it in the run.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import type { Pawl } from "../src/client/index.js";
import { seededRandom } from "../src/search/random.js";
import { pick, times } from "./diagnosis/draws.js";
import { FAULTS } from "./diagnosis/faults.js";
import { type Move, passingEpisode } from "./diagnosis/passing-episodes.js";
import { projectTask } from "./diagnosis/project-task.js";
import { PROJECTS } from "./diagnosis/projects.js";
import { type PythonTask, writeTask } from "./diagnosis/python-task.js";
import { record, requireOutcome, type Script } from "./diagnosis/recording.js";
import { median, rounded, withScratchHome } from "./support.js";

const MIN_SHARE_NAMED = 0.95;
const AT_ONCE = 4;
const CONDITIONS = ["with twin", "without twin"] as const;

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    episodes: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
  },
});
const settings = z
  .object({ episodes: z.coerce.number().int().min(2), seed: z.coerce.number().int() })
  .parse(flags);

type Condition = (typeof CONDITIONS)[number];
type Trial = {
  ticket: number;
  fault: string;
  condition: Condition;
  task: PythonTask;
  passing: Script;
  faulty: Script;
  /** The injected step, from 1. */
  step: number;
};
type Finding = Trial & { found: Awaited<ReturnType<Pawl["attribute"]>> };

function drawTrials(): Trial[] {
  const random = seededRandom(settings.seed);
  const round = Object.entries(FAULTS).flatMap(([fault, inject]) =>
    CONDITIONS.map((condition) => ({ fault, inject, condition })),
  );
  const plan = times(Math.ceil(settings.episodes / round.length), () => round).flat();
  return plan.slice(0, settings.episodes).map(({ fault, inject, condition }, at) => {
    const project = pick(PROJECTS, random);
    const task = projectTask(project, at + 1);
    const toScript = (moves: readonly Move[]): Script => ({
      instruction: task.instruction,
      commands: moves.flatMap(({ commands }) => commands),
    });
    const injection = inject(passingEpisode(project, random), project, random);
    const [passing, faulty] = [toScript(injection.passing), toScript(injection.faulty)];
    const step = faulty.commands.findIndex((command, at) => command !== passing.commands[at]) + 1;
    return { ticket: at + 1, fault, condition, task, passing, faulty, step };
  });
}

async function attributeAll(
  pawl: Pawl,
  root: string,
  condition: Condition,
  trials: readonly Trial[],
): Promise<Finding[]> {
  const tasks = join(root, `tasks-${CONDITIONS.indexOf(condition)}`);
  for (const { ticket, task } of trials) await writeTask(join(tasks, `ticket-${ticket}`), task);
  const twins = trials.map(({ passing }) => passing);
  const scripts = trials.map(({ faulty }) => faulty).concat(condition === "with twin" ? twins : []);
  const episodeOf = await record(pawl, tasks, "bubblewrap", scripts);
  for (const { faulty } of trials) requireOutcome(episodeOf(faulty), "fail", faulty);
  const findings = await pLimit(AT_ONCE).map(trials, async (trial) => {
    const finding = { ...trial, found: await pawl.attribute(episodeOf(trial.faulty).id) };
    const verdict = isNamed(finding) ? "named" : `missed ${JSON.stringify(describeMiss(finding))}`;
    console.error(`Ticket ${trial.ticket}, ${trial.fault}, ${condition}: ${verdict}`);
    return finding;
  });
  // Withheld twins must pass too. They are played only now, when they can no longer be consulted.
  const twinOf =
    condition === "with twin" ? episodeOf : await record(pawl, tasks, "bubblewrap", twins);
  for (const twin of twins) requireOutcome(twinOf(twin), "pass", twin);
  return findings;
}

const isNamed = ({ found, step }: Finding): boolean => found.suspect?.step === step;
const isConfirmed = ({ found }: Finding): boolean => found.suspect?.confirmed === true;

type Tally = Record<
  "episodes" | "named" | "confirmed" | "wronglyConfirmed" | "medianReplays",
  number
>;

function tally(findings: readonly Finding[]): Tally {
  const confirmed = findings.filter(isConfirmed);
  return {
    episodes: findings.length,
    named: findings.filter(isNamed).length,
    confirmed: confirmed.filter(isNamed).length,
    wronglyConfirmed: confirmed.filter((finding) => !isNamed(finding)).length,
    medianReplays: median(findings.map(({ found }) => found.replays)),
  };
}

function describeMiss({ ticket, fault, condition, faulty, step, found }: Finding): object {
  const { kind, suspect } = found;
  return {
    ticket,
    fault,
    condition,
    kind,
    injected: { step, command: faulty.commands[step - 1] },
    suspect: suspect ? { ...suspect, command: faulty.commands[suspect.step - 1] } : null,
  };
}

const start = performance.now();
const trials = drawTrials();
const findings = await withScratchHome(async (pawl, root) => {
  const all: Finding[] = [];
  // The harder condition goes first, so that its misses show early.
  for (const condition of CONDITIONS.toReversed()) {
    const group = trials.filter((trial) => trial.condition === condition);
    all.push(...(await attributeAll(pawl, root, condition, group)));
  }
  return all;
});
const seconds = rounded((performance.now() - start) / 1000, 0);

const results = [...Object.keys(FAULTS), "all"].flatMap((fault) =>
  [...CONDITIONS, "both"].flatMap((condition) => {
    const group = findings
      .filter((finding) => fault === "all" || finding.fault === fault)
      .filter((finding) => condition === "both" || finding.condition === condition);
    return group.length > 0 ? [{ fault, condition, ...tally(group) }] : [];
  }),
);
const total = tally(findings);
const misses = findings.filter((finding) => !isNamed(finding)).map(describeMiss);
if (flags.json) {
  console.log(JSON.stringify({ seed: settings.seed, seconds, total, results, misses }, null, 2));
} else {
  console.table(results);
}
if (total.named < MIN_SHARE_NAMED * total.episodes || total.wronglyConfirmed > 0) {
  console.error(
    `${total.named} of ${total.episodes} faults were named, and ${total.wronglyConfirmed} wrong steps were confirmed.`,
  );
  process.exitCode = 1;
}
