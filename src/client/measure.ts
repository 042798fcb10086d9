/** Starts the runs that measure harnesses and change none: `eval`, `compare` and `ablate`. */
import { z } from "zod";
import { type Config, minutesSchema, repeatsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { canFork, loadHarness } from "../harness/load.js";
import { removalsOf } from "../harness/parts.js";
import { hashHarness } from "../store/content.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { openHarness, openHarnessOrRef } from "./harnesses.js";
import { newRunId, startRun } from "./start.js";

const MAX_PARTS = 200;

const WATCH_MINUTES = 24 * 60;

export type MeasureOptions = { id?: string | undefined; repeats?: number | undefined };
export type EvalOptions = MeasureOptions & { harness?: string | undefined };

export type CompareOptions = MeasureOptions & {
  /** False runs the candidate's episodes afresh, even where they could fork from the baseline's. */
  fork?: boolean | undefined;
};

export type AblateOptions = EvalOptions & {
  /** Whether prose is taken out rule by rule, or heading by heading. */
  by?: "rule" | "section" | undefined;
  /** Only the parts of these kinds or names, such as `skill` or `AGENTS.md:12`. */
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
  const files = await openHarness(context, options.harness ?? config.harness, config.layout);
  const repeats = repeatsOf(options.repeats, 1);
  return startRun(context, { kind: "eval", id: options.id, config, repeats, harnesses: [files] });
}

/** A side that is no folder is a git ref, at which `tracked` is read. */
export async function startCompare(
  context: ClientContext,
  config: Config,
  sides: { baseline: string; candidate: string; tracked: string },
  { id, repeats, fork = true }: CompareOptions,
): Promise<string> {
  const before = await openHarnessOrRef(context, sides.baseline, sides.tracked, config.layout);
  const after = await openHarnessOrRef(context, sides.candidate, sides.tracked, config.layout);
  const same = hashHarness(before) === hashHarness(after);
  if (same)
    context.emit({
      kind: "notice",
      text: "The two harnesses are the same, so this measures only noise. A git ref holds no uncommitted edit: name the folder to test one.",
    });
  // Forks would hide that noise.
  const forks = fork && !same && canFork(await loadHarness(before), await loadHarness(after));
  const request = { id, config, forks, repeats: repeatsOf(repeats, 3) };
  return startRun(context, { ...request, kind: "compare", harnesses: [before, after] });
}

export async function startAblation(
  context: ClientContext,
  config: Config,
  options: AblateOptions,
): Promise<string> {
  const files = await openHarness(context, options.harness ?? config.harness, config.layout);
  const all = await removalsOf(
    files,
    parseWith(z.enum(["rule", "section"]), options.by ?? "rule", "by"),
  );
  const { only } = options;
  const unknown = only?.find(
    (wanted) => !all.some(({ kind, name }) => [kind, name].includes(wanted)),
  );
  if (unknown !== undefined) {
    throw new InputError(
      `The harness has no "${unknown}". Its parts are ${all.map(({ name }) => name).join(", ")}.`,
    );
  }
  const removals = all.filter(
    ({ kind, name }) => !only || only.includes(kind) || only.includes(name),
  );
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
    repeats: repeatsOf(options.repeats, 2),
    harnesses: [files, ...removals.map(({ without }) => without)],
    parts: removals.map(({ kind, name, text }) => ({ kind, name, text })),
  });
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
  const harness = await openHarness(context, options.harness ?? config.harness, config.layout);
  const id = options.id ?? newRunId("watch");
  return startRun(context, { id, config, kind: "qa", harnesses: [harness], qa: { everyMinutes } });
}
