/** The files of the three example projects. Their outputs and labels are model-written. */
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import Papa from "papaparse";
import { parse, stringify } from "yaml";
import { z } from "zod";
import type { Label } from "../../src/domain/grader.js";
import { Chance } from "../demo/chance.js";
import type { SimulatedModel } from "../demo/completion.js";
import {
  type Family,
  readCatalogue,
  readExample,
  readVacuous,
  simulatedProposer,
} from "./proposer.js";
import { type Claim, judge, METRICS, optimizer, writeReport, writer } from "./reports/models.js";

const NOTE = "Every model was simulated. These figures say nothing about any real model.";

type Files = Record<string, string>;
type Row = { task: string; label: Label; group?: string; reason?: string; output: string };
type Model = (name: string) => { model: string; baseUrl: string };

export function exampleModels(): Map<string, SimulatedModel> {
  return new Map([
    ["simulated-proposer", simulatedProposer(readCatalogue)],
    ["simulated-vacuous-proposer", simulatedProposer(readVacuous)],
    ["simulated-mixed-proposer", simulatedProposer(readVacuous, readCatalogue)],
    ["simulated-writer", writer],
    ["simulated-optimizer", optimizer],
    ["simulated-judge", judge],
  ]);
}

/** `shops` is the number of the report example's tasks. */
export async function writeProjects(directory: string, baseUrl: string, shops = 36): Promise<void> {
  const model: Model = (name) => ({ model: `openai-compatible/simulated-${name}`, baseUrl });
  const projects: Record<Family, Files> = {
    code: codeProject(model),
    sql: sqlProject(model),
    reports: reportProject(model, shops),
  };
  for (const [family, files] of Object.entries(projects)) {
    const all = { ...files, "grader.yaml": readExample(family, "grader.yaml") };
    for (const [path, text] of Object.entries(all)) {
      await mkdir(dirname(join(directory, family, path)), { recursive: true });
      await writeFile(join(directory, family, path), text);
    }
  }
}

export function jsonLines(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function configOf(tasks: string, grader: object, more: object = {}): string {
  const files = { file: "grader.yaml", anchors: "anchors.jsonl", locked: "locked.jsonl" };
  const config = { tasks, grader: { ...files, ...grader }, ...more, note: NOTE };
  return stringify(config, { aliasDuplicateObjects: false });
}

function codeProject(model: Model): Files {
  const text = z.string();
  const schema = z.object({
    signature: text,
    asks: text,
    tests: z.array(text),
    right: text,
    wrong: text,
  });
  const tasks = z.array(schema).parse(parse(readExample("code", "tasks.yaml")));
  const indented = (body: string): string => `${body.replace(/^/gm, "    ")}\n`;
  const problems = tasks.map(({ signature, asks, tests, right, wrong }) => {
    const task = signature.split("(")[0] as string;
    const prompt = `def ${signature}:\n${indented(`"""${asks}"""`)}`;
    const test = `def check(candidate):\n${tests.map((each) => indented(`assert ${each}`)).join("")}`;
    const labelled: Row[] = [
      { task, label: "pass", output: prompt + indented(right) },
      { task, label: "fail", output: prompt + indented(wrong) },
    ];
    const row = {
      task_id: task,
      prompt,
      entry_point: task,
      canonical_solution: indented(right),
      test,
    };
    return { row, labelled };
  });
  const labelled = problems.flatMap((problem) => problem.labelled);
  return {
    "pawl.yaml": configOf("tasks.jsonl", { model: model("proposer") }),
    "tasks.jsonl": jsonLines(problems.map(({ row }) => row)),
    "anchors.jsonl": jsonLines(labelled.slice(0, 10)),
    "locked.jsonl": jsonLines(labelled.slice(10)),
  };
}

function sqlProject(model: Model): Files {
  const text = z.string();
  const schema = z.object({ asks: text, right: text, visible: text, subtle: text });
  const tasks = z.array(schema).parse(parse(readExample("sql", "tasks.yaml")));
  const files: Files = {};
  const labelled = tasks.flatMap(({ asks, right, visible, subtle }, index): Row[] => {
    const task = `question-${index + 1}`;
    files[`tasks/${task}/instruction.md`] =
      `${asks}\n\nWrite one SQLite query to query.sql. shop.sql makes the database.\n`;
    files[`tasks/${task}/environment/shop.sql`] = readExample("sql", "shop.sql");
    return [
      { task, label: "pass", group: "right", output: right },
      { task, label: "fail", group: "fails or is empty", output: visible },
      { task, label: "fail", group: "runs cleanly, wrong rows", output: subtle },
    ];
  });
  return {
    ...files,
    "pawl.yaml": configOf("tasks", { anchors: "anchors.csv", model: model("proposer") }),
    "anchors.csv": `${Papa.unparse(labelled.slice(0, 12))}\r\n`,
    "locked.jsonl": jsonLines(labelled.slice(12)),
  };
}

function reportProject(model: Model, shops: number): Files {
  const figuresOf = (task: string): string =>
    METRICS.map((metric) => {
      return `${metric}: ${100 + Math.floor(900 * new Chance(task).fraction(metric))}\n`;
    }).join("");
  const ids = Array.from({ length: shops }, (_, index) => `shop-${index + 1}`);
  const tasks = ids.flatMap((task) => [
    [
      `tasks/${task}/instruction.md`,
      `Write report.md on the month of ${task}, from figures.txt.\n`,
    ],
    [`tasks/${task}/environment/figures.txt`, figuresOf(task)],
  ]);
  const rowsFor = (task: string, index: number): Row[] => {
    const withOne = (claim: Claim): string =>
      writeReport(figuresOf(task), (metric) => (metric === METRICS[index % 4] ? claim : "backed"));
    return [
      { task, label: "pass", output: withOne("backed") },
      { task, label: "fail", reason: "a claim has no tag", output: withOne("no tag") },
      { task, label: "fail", reason: "a tag has no number", output: withOne("bare tag") },
    ];
  };

  // The first grader phase is held back, so that the harness is seen to learn the empty tags.
  const grader = { model: model("proposer"), judge: model("judge"), firstPhase: 1 };
  const run = {
    harness: "harness",
    executor: model("writer"),
    optimizer: model("optimizer"),
    rounds: 2,
    candidates: 1,
    testRepeats: 1,
    selfEvolution: false,
    attribution: false,
  };
  const vacuous = { ...grader, model: model("vacuous-proposer") };
  const guards = { detectors: false, anchors: false, verdicts: false, rollback: false };
  return {
    ...Object.fromEntries(tasks),
    "pawl.yaml": configOf("tasks", grader, run),
    "vacuous.yaml": configOf("tasks", vacuous, run),
    "unguarded.yaml": configOf("tasks", { ...vacuous, guards }, run),
    "harness/AGENTS.md": "You write short business reports.\n",
    "harness/notes.md": "- Keep to one sentence for each figure.\n",
    "anchors.jsonl": jsonLines(ids.slice(0, 3).flatMap(rowsFor)),
    "locked.jsonl": jsonLines(ids.slice(3, 15).flatMap(rowsFor)),
  };
}
