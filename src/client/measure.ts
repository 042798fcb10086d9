/** Starts the runs that measure harnesses and change none: `eval`, `compare` and `ablate`. */

import { resolve } from "node:path";
import { z } from "zod";
import type { AblatedPart } from "../domain/ablation.js";
import { type Config, minutesSchema, repeatsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { pathsOf } from "../domain/harness.js";
import { canFork, loadHarness } from "../harness/load.js";
import { removalsOf } from "../harness/parts.js";
import type { FailIf } from "../search/verdicts.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import {
  byCause,
  type Opened,
  openHarness,
  openSides,
  readingOf,
  shortfallsOf,
} from "./harnesses.js";
import { differenceBetween } from "./preview.js";
import { newRunId, startRun } from "./start.js";

const MAX_PARTS = 200;
const MAX_NAMED = 100;

const WATCH_MINUTES = 24 * 60;

export type MeasureOptions = { id?: string | undefined; repeats?: number | undefined };
export type EvalOptions = MeasureOptions & { harness?: string | undefined };

export type CompareOptions = MeasureOptions & {
  /** False runs the candidate's episodes afresh, even where they could fork from the baseline's. */
  fork?: boolean | undefined;
  /** Runs even if Pawl finds that the agent would get the same from both sides. */
  force?: boolean | undefined;
  /** The gate that the result is for. Tasks that could never give a verdict are then refused. */
  failIf?: FailIf | undefined;
};

export type AblateOptions = EvalOptions & {
  /** Whether prose is taken out rule by rule, or heading by heading. */
  by?: "rule" | "section" | undefined;
  /** Only the parts of these kinds or names, such as `skill`, `CLAUDE.md` or `CLAUDE.md:12`. */
  only?: string[] | undefined;
};

function repeatsOf(repeats: number | undefined, usual: number): number {
  return parseWith(repeatsSchema, repeats ?? usual, "repeats");
}

export async function startEval(
  context: ClientContext,
  config: Config,
  options: EvalOptions,
): Promise<string> {
  const { files, ruleOrder } = await openHarness(context, config, options.harness);
  const repeats = repeatsOf(options.repeats, 1);
  return startRun(context, {
    kind: "eval",
    id: options.id,
    config,
    repeats,
    harnesses: [files],
    ruleOrder,
  });
}

/** A side that is no folder is a git ref, at which `tracked` is read. */
export async function startCompare(
  context: ClientContext,
  config: Config,
  sides: { baseline: string; candidate: string; tracked: string },
  { id, repeats, fork = true, force, failIf }: CompareOptions,
): Promise<string> {
  const { baseline, candidate, tracked } = sides;
  const reading = readingOf(context, config);
  const [before, after] = (await openSides(context, [baseline, candidate], tracked, reading)) as [
    Opened,
    Opened,
  ];
  const { same, unreached } = await differenceBetween(before, after, reading.agent);
  const cautions = byCause(unreached, MAX_NAMED).map(
    ([paths, why]) => `The change to ${paths} cannot reach the agent: ${why}.`,
  );
  if (same && !force && resolve(baseline) !== resolve(candidate)) {
    const advice = `\`pawl preview ${baseline} ${candidate}\` shows what it gets. To measure noise, name one side twice.`;
    const refusal = `The agent would get the same from ${baseline} and ${candidate}, so nothing was run.`;
    throw new InputError([refusal, ...cautions, advice].join("\n"));
  }
  if (same) cautions.push("The two harnesses are the same, so this measures only noise.");
  const empty = [before].filter(({ files }) => pathsOf(files).length === 0);
  for (const text of [...empty, after].flatMap((side) => shortfallsOf(side, reading.agent)))
    context.emit({ kind: "notice", text });

  // Forks would hide that noise.
  const forks =
    fork && !same && canFork(await loadHarness(before.files), await loadHarness(after.files));
  return startRun(context, {
    kind: "compare",
    id,
    config,
    forks,
    cautions,
    needsVerdict: failIf !== undefined,
    repeats: repeatsOf(repeats, 3),
    harnesses: [before.files, after.files],
    ruleOrder: [...new Set([...after.ruleOrder, ...before.ruleOrder])],
  });
}

export async function startAblation(
  context: ClientContext,
  config: Config,
  options: AblateOptions,
): Promise<string> {
  const { files, ruleOrder } = await openHarness(context, config, options.harness);
  const all = await removalsOf(
    files,
    parseWith(z.enum(["rule", "section"]), options.by ?? "rule", "by"),
    config.executor?.agent,
  );
  const { only } = options;
  const unknown = only?.find((wanted) => !all.some((part) => isMeant(part, wanted)));
  if (unknown !== undefined) {
    throw new InputError(
      `The harness has no "${unknown}". Its parts are ${all.map(({ name }) => name).join(", ")}.`,
    );
  }
  const removals = all.filter((part) => !only || only.some((wanted) => isMeant(part, wanted)));
  if (removals.length === 0)
    throw new InputError("The harness has no part that could be taken out.");
  if (removals.length > MAX_PARTS) {
    throw new InputError(
      `The harness has ${removals.length} parts, and the limit is ${MAX_PARTS}. Use --by section or --only.`,
    );
  }
  return startRun(context, {
    kind: "ablate",
    id: options.id,
    config,
    forks: true,
    ruleOrder,
    repeats: repeatsOf(options.repeats, 2),
    harnesses: [files, ...removals.map(({ without }) => without)],
    parts: removals.map(({ kind, name, text }) => ({ kind, name, text })),
  });
}

/** By its kind, its name or its file. A skill also answers to `skills/NAME`, wherever it lies. */
function isMeant({ kind, name }: AblatedPart, wanted: string): boolean {
  const isSkill = kind === "skill" && name.endsWith(`/${wanted}`);
  return kind === wanted || isSkill || `${name}:`.startsWith(`${wanted}:`);
}

export type WatchOptions = Pick<EvalOptions, "id" | "harness"> & {
  everyMinutes?: number | undefined;
};

export async function startWatch(
  context: ClientContext,
  config: Config,
  options: WatchOptions,
): Promise<string> {
  const period = options.everyMinutes ?? (config.qa || undefined)?.everyMinutes ?? WATCH_MINUTES;
  const everyMinutes = parseWith(minutesSchema, period, "every-minutes");
  const { files, ruleOrder } = await openHarness(context, config, options.harness);
  const id = options.id ?? newRunId("watch");
  return startRun(context, {
    id,
    config,
    kind: "qa",
    harnesses: [files],
    ruleOrder,
    qa: { everyMinutes },
  });
}
