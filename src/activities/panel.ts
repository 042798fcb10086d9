/** Gives detectors a run's sandboxes and models, behind its gate. */

import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { z } from "zod";
import { Effects } from "../agent/effects.js";
import { Journal } from "../agent/journal.js";
import { NO_TASK, type Purpose } from "../domain/episode.js";
import {
  type GraderVersion,
  type Item,
  itemSchema,
  type LabelledItem,
  labelledItemSchema,
  readingSchema,
} from "../domain/grader.js";
import type { GraderSettings } from "../domain/grader-settings.js";
import { allFinished } from "../domain/promises.js";
import type { RunTask } from "../domain/run.js";
import { Panel } from "../graders/panel.js";
import type { BenchOptions } from "../grading/task-bench.js";
import { refusalOf } from "../models/model.js";
import { GraderRecords } from "../store/graders.js";
import type { Gate } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** Questions under way, so that two equal outputs do not buy the same answer. */
const asking = new Map<string, Promise<string | undefined>>();

export function graderSettings(run: RunContext): GraderSettings {
  if (!run.spec.config.grader) throw new Error(`Run ${run.id} has no grader.`);
  return run.spec.config.grader;
}

export function recordsOf(run: RunContext): GraderRecords {
  return new GraderRecords(run.store, run.id, run.spec);
}

export function labelledIn(run: RunContext, hash = ""): Promise<LabelledItem[]> {
  return run.store.content.getJson(hash, z.array(labelledItemSchema));
}

/** The unlabelled outputs that the user gave. */
export function givenOutputs({ store, spec }: RunContext): Promise<Item[]> {
  return store.content.getJson(spec.grader?.outputs ?? "", z.array(itemSchema));
}

/** One question for the grader's model or the judge, with a journal of its own. */
export function ask(
  run: RunContext,
  gate: Gate,
  role: "grader" | "judge",
  purpose: Purpose,
  prompt: string,
): Promise<string | undefined> {
  const { identity, seedKey } = run.identify(role, {
    purpose,
    harness: "",
    task: NO_TASK,
    repeat: 0,
  });
  const buy = async (): Promise<string | undefined> => {
    const settings = graderSettings(run)[role === "judge" ? "judge" : "model"];
    if (!settings) throw new Error(`Run ${run.id} has no model for its ${role}.`);
    const claim = await gate.claim(identity);
    const journal = new Journal(await run.store.episodes.journal(claim.episode), claim);
    const recorded = journal.entries.find((entry) => entry.kind === "model");
    const refusal = recorded?.reply && refusalOf(recorded.reply);
    if (refusal) throw refusal;
    if (recorded) return recorded.reply?.content;
    const model = gate.paidModel(role, settings);
    return new Effects({ journal, seedKey, model, timeoutSeconds: Infinity }).askAside(prompt);
  };
  const answer = asking.get(identity.id) ?? buy().finally(() => asking.delete(identity.id));
  asking.set(identity.id, answer);
  return answer;
}

export function panelFor(
  run: RunContext,
  gate: Gate,
  signal: AbortSignal,
  role: "grader" | "judge" = "grader",
): Panel {
  return new Panel({
    store: run.store,
    run: run.id,
    timeoutSeconds: graderSettings(run).timeoutSeconds,
    benchOptions: () => gate.pass().then(() => run.benchOptions(signal)),
    ask: (key, prompt) => ask(run, gate, role, key, prompt),
  });
}

/** The run's sandboxes, with its grader in place of the task's tests if it has one. */
export async function gradingOptions(
  run: RunContext,
  gate: Gate,
  task: RunTask | undefined,
  signal: AbortSignal,
): Promise<BenchOptions> {
  const options = await run.benchOptions(signal);
  if (!run.spec.grader || !task) return options;
  const inUse = await recordsOf(run).inUse();
  return {
    ...options,
    grade: (changes) => panelFor(run, gate, signal).grade(inUse, task, changes),
  };
}

/** For QA's regrading, which is free: code and scripts run again, and a model's answers stand. */
export function gradeAgain(
  qa: RunContext,
  inUse: GraderVersion,
  task: RunTask,
  signal: AbortSignal,
): BenchOptions["grade"] {
  const panel = new Panel({
    store: qa.store,
    run: qa.id,
    timeoutSeconds: graderSettings(qa).timeoutSeconds,
    benchOptions: (): Promise<BenchOptions> => qa.benchOptions(signal),
    async ask(key): Promise<string | undefined> {
      const given = await qa.store.diagnoses.find(qa.spec.qa?.subject ?? "", key, readingSchema);
      if (given?.faulty) return given.why;
      return given && `${given.answer}: ${given.why}`;
    },
  });
  return (changes) => panel.grade(inUse, task, changes);
}

/** Works on several items at once, within one of the run's slots. */
export function forEachItem<T, R>(
  run: RunContext,
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const limit = pLimit(Math.min(run.spec.config.concurrency, 2 * availableParallelism()));
  return allFinished(items.map((item) => limit(work, item)));
}
