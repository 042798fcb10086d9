import { resolve } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../domain/errors.js";
import {
  type HarnessFiles,
  LAYOUT_NAMES,
  type LayoutName,
  layoutOf,
  SECRET_MARK,
  textOf,
} from "../domain/harness.js";
import { describeEffect } from "../domain/measured-edits.js";
import { versionInUse } from "../domain/optimizer-version.js";
import { diffHarnesses } from "../harness/diff.js";
import type { Store } from "../store/store.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { planExport } from "./export-plan.js";
import { applyChanges, type Change, onDisk, requireNothingLost } from "./export-target.js";
import { keptEdits } from "./kept-edits.js";

export type ExportOptions = {
  /** The harness kept in this round, instead of the best so far. */
  round?: number | undefined;
  /** The optimizer's own harness instead: the version in use, or the one made after `round`. */
  optimizer?: boolean | undefined;
  /** Converts the harness to this layout. One in Pawl's own otherwise takes the folder's. */
  layout?: LayoutName | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
  /** Replace and delete files that no run has stored. Uncommitted work is safe even so. */
  force?: boolean | undefined;
  /** Make only the run's edits, to the harness as the folder has it now. */
  merge?: boolean | undefined;
};

export type Exported = {
  harness: string;
  to: string;
  layout: LayoutName;
  files: string[];
  /** Parts of a harness that the folder held, and this one does not have. */
  deleted: string[];
  /** From the folder as it was. */
  diff: string;
  /** For each change, its author's reason and its measured effect; then the test, if it was run. */
  evidence: string[];
};

/** `earlier` are the run's harnesses of the same role, the initial one first. */
type Choice = { harness: string; earlier: string[] };

export async function exportHarness(
  { store, emit }: ClientContext,
  id: string,
  folder: string,
  options: ExportOptions,
): Promise<Exported> {
  const { round, optimizer, dryRun, force = false, merge = false } = options;
  const { config, kind, hidden } = await store.runs.spec(id);
  if (kind !== "evolution") {
    throw new InputError(
      `Run ${id} (${kind}) evolved no harness. \`pawl run\` makes one to export.`,
    );
  }
  const { harness, earlier } = await (optimizer ? ownHarnessOf : executorHarnessOf)(
    store,
    id,
    round,
  );
  const to = resolve(folder);
  const asked = parseWith(z.enum(LAYOUT_NAMES).optional(), options.layout, "layout");
  const chosen = await store.content.getHarness(harness);
  const copies = await Promise.all(
    [...new Set(earlier)].map((hash) => store.content.getHarness(hash)),
  );
  const run = { agent: config.executor.agent, layout: config.layout, skipped: hidden };
  const plan = await planExport(
    to,
    { ...run, merge, chosen, initial: copies[0] ?? chosen },
    optimizer ? "pawl" : asked,
  );
  const changes = await onDisk(to, plan.changes);

  const atRisk = changes.filter(({ before }) => before !== undefined);
  // Any harness but the initial one is an earlier export, and nobody's work.
  const isEarlierExport =
    copies.findIndex((copy) => atRisk.every((change) => plan.holds(copy, change))) > 0;
  const hasCopy = (change: Change): boolean => copies.some((copy) => plan.holds(copy, change));
  if (atRisk.length > 0 && !isEarlierExport) {
    await requireNothingLost(to, atRisk, { hasCopy, force: force || merge }).catch(
      (error: unknown) => {
        if (!dryRun) throw error;
        emit({ kind: "notice", text: `The export itself would be refused. ${messageOf(error)}` });
      },
    );
  }
  if (!dryRun) await applyChanges(to, changes);

  const side = (which: "before" | "after"): HarnessFiles =>
    Object.fromEntries(
      changes.flatMap(({ path, [which]: file }) => (file === undefined ? [] : [[path, file]])),
    );
  const measured = layoutOf(chosen);
  const marked = changes.filter(({ after }) => textOf(after)?.includes(SECRET_MARK));
  const remarks = [
    ![plan.layout, "pawl"].includes(measured) &&
      `It was measured in the ${measured} layout. Only its rules at the start, its skills and Pawl's own code carry over.`,
    merge && "The edits were measured without whatever has changed in the folder since.",
    ...marked.map(
      ({ path }) => `In ${path}, put your own values in place of each ${SECRET_MARK}….`,
    ),
  ].filter((remark) => remark !== false);
  return {
    harness,
    to,
    layout: plan.layout,
    files: plan.paths,
    deleted: changes.filter(({ after }) => after === undefined).map(({ path }) => path),
    diff: diffHarnesses(side("before"), side("after")),
    evidence: optimizer ? [] : [...(await evidenceFor(store, id, harness)), ...remarks],
  };
}

async function executorHarnessOf({ runs }: Store, id: string, round?: number): Promise<Choice> {
  const { progress } = await runs.state(id);
  const kept = (await runs.rounds(id)).map(({ harness }) => harness);
  const [initial] = (await runs.spec(id)).harnesses;
  const harness = round === undefined ? progress.best : kept[round];
  if (!harness) throw new InputError(`Run ${id} has not finished a round ${round}.`);
  return { harness, earlier: [initial, ...kept, progress.best] };
}

async function ownHarnessOf(store: Store, id: string, round?: number): Promise<Choice> {
  const versions = await store.versions.list(id);
  const chosen =
    round === undefined
      ? versionInUse(versions)
      : versions.find(({ version }) => version === round);
  if (!chosen)
    throw new InputError(
      `Run ${id} has no such version. \`pawl optimizer versions ${id}\` lists them.`,
    );
  return { harness: chosen.harness, earlier: versions.map(({ harness }) => harness) };
}

async function evidenceFor(store: Store, id: string, harness: string): Promise<string[]> {
  const lines = (await keptEdits(store, id, harness)).map(
    ({ line, held, proposal }) =>
      `${line}${held ? "" : ", since changed or undone"}. ${proposal.summary.replace(/\s+/g, " ")}`,
  );
  const conclusion = await store.runs.conclusion(id);
  const result = conclusion && "evolution" in conclusion ? conclusion.evolution : undefined;
  if (result?.harness !== harness)
    return [...lines, "This harness has not been tested on held-out tasks."];
  return [
    ...lines,
    `All together: ${describeEffect(result.test, `on ${result.test.tasks} held-out tasks`)}, ${result.test.verdict}.`,
  ];
}
