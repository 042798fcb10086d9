/** Reads and checks a run's grader and its labelled outputs, before anything is spent. */
import { existsSync } from "node:fs";
import type { Config } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { GRADER_LIMITS, type Grader, type Item, labelSchema } from "../domain/grader.js";
import type { GraderSettings, GraderSpec } from "../domain/grader-settings.js";
import { modelSettingsSchema } from "../domain/model-settings.js";
import type { RunTask } from "../domain/run.js";
import { SPLITS } from "../domain/task.js";
import { readGrader } from "../graders/grader-file.js";
import { type LabelledRow, type Row, readLabelled, readUnlabelled } from "../graders/item-files.js";
import { distinct, identityOf } from "../graders/outputs.js";
import { Panel } from "../graders/panel.js";
import type { BenchOptions } from "../grading/task-bench.js";
import { seededRandom, shuffled } from "../search/random.js";
import { GraderRecords } from "../store/graders.js";
import type { ClientContext } from "./context.js";
import { arrangeSplits, type LoadedTask, type Suite } from "./suite.js";

/** Of the training families, when the user names no rollback tasks. */
const ROLLBACK_SHARE = 1 / 4;

export const NO_GRADER = "grader is missing from the configuration, and this command needs it.";

export type OpenedGrader = {
  settings: GraderSettings;
  grader: Grader;
  anchors: LabelledRow[];
  locked: LabelledRow[];
  outputs: Row[];
};

/** To `use` a grader takes no labels, since the first outputs to label must come from somewhere. */
export async function openGrader(
  config: Config,
  need: "evolve" | "measure" | "use",
): Promise<OpenedGrader | undefined> {
  if (!config.grader) return undefined;
  const given = config.grader;
  const grader = await readGrader(given.file);
  const evolves = need === "evolve" && given.rounds > 0;
  const optional = (paths: string[], may: boolean): string[] =>
    may ? paths.filter((path) => existsSync(path)) : paths;
  const hasLocked = given.locked.length > 0;
  const anchors = await readAll(optional(given.anchors, need === "use" || (hasLocked && !evolves)));
  const locked = await readAll(optional(given.locked, need === "use"));
  if (need !== "use") {
    if (hasLocked) requireBothLabels(locked, given.locked);
    if (evolves || !hasLocked) requireBothLabels(anchors, given.anchors);
  }
  if (evolves && anchors.length > GRADER_LIMITS.anchors) {
    throw new InputError(
      `${given.anchors.join(", ")}: there are ${anchors.length} anchors, and the limit is ${GRADER_LIMITS.anchors}. Move some to the locked set.`,
    );
  }
  const open = new Map(anchors.map((row) => [identityOf(row), row.where]));
  const seen = locked.find((row) => open.has(identityOf(row)));
  if (seen) {
    throw new InputError(
      `${seen.where}: this output is an anchor too (${open.get(identityOf(seen))}). The locked set must hold others.`,
    );
  }

  const asks = evolves || Object.values(grader.detectors).some(({ question }) => question);
  const fallback = modelSettingsSchema.strip().safeParse(config.optimizer).data;
  const model = asks ? (given.model ?? fallback) : undefined;
  if (asks && !model) {
    throw new InputError(
      `grader.model is missing from the configuration, and is needed to ${evolves ? "write detectors" : "answer the detectors' questions"}.`,
    );
  }
  return {
    grader,
    anchors,
    locked,
    settings: { ...given, model, rounds: evolves ? given.rounds : 0 },
    outputs: (await Promise.all(given.outputs.map(readUnlabelled))).flat(),
  };
}

/** An output that is given twice counts once, and may not have two labels. */
export async function readAll(paths: readonly string[]): Promise<LabelledRow[]> {
  const rows = (await Promise.all(paths.map(readLabelled))).flat();
  const first = new Map<string, LabelledRow>();
  for (const row of rows) {
    const earlier = first.get(identityOf(row)) ?? row;
    if (earlier.label !== row.label) {
      throw new InputError(`${row.where}: ${earlier.where} gives this output the other label.`);
    }
    first.set(identityOf(row), earlier);
  }
  return [...first.values()];
}

function requireBothLabels(rows: readonly LabelledRow[], paths: readonly string[]): void {
  const absent = labelSchema.options.find((wanted) => !rows.some(({ label }) => label === wanted));
  if (!absent) return;
  throw new InputError(
    `${paths.join(", ") || "grader.anchors"}: no output is labelled ${absent}, and a grader is judged on both kinds. \`pawl grader label\` adds some.`,
  );
}

/** Finds each row's task, and stores it. */
export async function itemsOf<R extends Row>(
  { store }: ClientContext,
  rows: readonly R[],
  { tasks, rejected }: Suite<LoadedTask>,
): Promise<(Omit<R, "where"> & Item)[]> {
  const byId = new Map(tasks.map(({ task }) => [task.id, task]));
  const hashes = new Map<string, string>();
  const items: (Omit<R, "where"> & Item)[] = [];
  for (const { where, ...row } of rows) {
    const task = byId.get(row.task);
    if (!task) {
      const reason = rejected.find(({ id }) => id === row.task)?.reason;
      const cause =
        reason ?? `it is not among the tasks, whose ids are like "${tasks[0]?.task.id}"`;
      throw new InputError(`${where}: task "${row.task}" cannot be used: ${cause}.`);
    }
    const hash = hashes.get(task.id) ?? (await store.content.putTask(task));
    hashes.set(task.id, hash);
    items.push({ ...row, task: task.id, output: row.output, family: task.family, hash });
  }
  return items;
}

/** `taught` are the items that an evolution of the grader reads. */
export async function storeGrader(
  context: ClientContext,
  opened: OpenedGrader,
  suite: Suite<LoadedTask>,
): Promise<{ spec: GraderSpec; taught: Item[] }> {
  const { content } = context.store;
  const anchors = await itemsOf(context, opened.anchors, suite);
  const locked = await itemsOf(context, opened.locked, suite);
  const sealed = new Set(locked.map(identityOf));
  const unsealed = opened.outputs.filter((row) => !sealed.has(identityOf(row)));
  const outputs = await itemsOf(context, distinct(unsealed), suite);

  const evolves = opened.settings.rounds > 0;
  const families = new Set(anchors.map(({ family }) => family));
  const shared = locked.filter(({ family }) => families.has(family)).length;
  if (evolves && shared > 0) {
    const text = `${shared} of the ${locked.length} locked outputs are for the anchors' tasks, which may flatter the grader.`;
    context.emit({ kind: "notice", text });
  }
  const spec = {
    start: await content.putJson(opened.grader),
    anchors: await content.putJson(anchors),
    outputs: await content.putJson(outputs),
    locked: await content.putJson(locked),
  };
  return { spec, taught: evolves ? [...anchors, ...outputs] : [] };
}

/**
 * Detectors' hints reach the optimizer, so every task that taught the grader is a training task.
 * The rollback split comes out of the training tasks too, and the test stays as it was dealt.
 */
export function arrangeAroundGrader(
  tasks: readonly RunTask[],
  config: Config,
  taught: readonly Item[],
): RunTask[] {
  if (!config.grader?.rounds) return arrangeSplits(tasks, config);
  const families = new Set(taught.map(({ family }) => family));
  const isTaught = ({ family }: RunTask): boolean => families.has(family);
  const sealed = tasks.find((task) => isTaught(task) && (task.split ?? "train") !== "train");
  if (sealed) {
    throw new InputError(
      `grader: an anchor or output is for "${sealed.id}" or its family, which is in the ${sealed.split} split. Use training tasks.`,
    );
  }
  const held = typeof config.tasks === "string" ? tasks.filter(isTaught) : [];
  const others = held.length > 0 ? tasks.filter((task) => !isTaught(task)) : tasks;
  const dealt = [
    ...held.map((task): RunTask => ({ ...task, split: "train" })),
    ...arrangeSplits(others, config),
  ];
  if (!config.grader.guards.rollback || dealt.some(({ split }) => split === "rollback"))
    return dealt;

  const training = dealt.filter(({ split }) => split === "train");
  const familiesOf = (some: RunTask[]): string[] => [...new Set(some.map(({ family }) => family))];
  const free = familiesOf(training.filter((task) => !isTaught(task)));
  const total = familiesOf(training).length;
  if (free.length === 0 || total < 2) {
    throw new InputError(
      "grader: no training task is left for the rollback split. Add tasks, name some as tasks.rollback, or set grader.guards.rollback: false.",
    );
  }
  const count = Math.ceil(total * ROLLBACK_SHARE);
  const chosen = new Set(shuffled(free, seededRandom(config.seed)).slice(0, count));
  const arranged = dealt.map(
    (task): RunTask =>
      task.split === "train" && chosen.has(task.family) ? { ...task, split: "rollback" } : task,
  );
  return SPLITS.flatMap((split) => arranged.filter((task) => task.split === split));
}

/** A run's grader for replays outside the run, which call no model. */
export async function replayGrader(
  { store }: ClientContext,
  run: string,
  task: RunTask,
  options: BenchOptions,
): Promise<BenchOptions["grade"]> {
  const spec = await store.runs.spec(run);
  if (!spec.config.grader) return undefined;
  const inUse = await new GraderRecords(store, run, spec).inUse();
  const { timeoutSeconds } = spec.config.grader;
  const benchOptions = async (): Promise<BenchOptions> => options;
  const panel = new Panel({ store, run, timeoutSeconds, benchOptions });
  return (changes) => panel.grade(inUse, task, changes);
}
