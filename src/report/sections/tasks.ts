import type { Comparison, GainContext, RunStatus } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { capital, count, percent, points, range } from "../../wording/format.js";
import { TASK_CHANGES } from "../../wording/results.js";
import { type Block, present, type Section, section, type Tone } from "../document.js";

const TONES = { fixed: "good", broken: "bad", unstable: "warn" } as const;
const LISTED_GROUPS = 30;

function named(run: string, label: string, tone: Tone, tasks: readonly string[]): Block {
  const names = tasks.map((task) => ({ text: task, link: addresses.episodes(run, { task }) }));
  return { kind: "names", label, tone, names };
}

function comparisonsTable(head: string, groups: [string, Comparison][]): Block {
  return {
    kind: "table",
    heads: [head, "Tasks", "Before", "After", "Points", "95% interval"],
    rows: groups.map(([label, { tasks, baseline, candidate, difference, interval }]) => [
      label,
      count(tasks),
      percent(baseline),
      percent(candidate),
      points(difference),
      range(interval),
    ]),
  };
}

function fixedAndBroken(
  run: string,
  comparison: Comparison,
  { breakdown }: GainContext,
  others: [string, Comparison][] = [],
): Section[] {
  return section("tasks", "What it fixed and broke", [
    ...TASK_CHANGES.map((kind) => named(run, capital(kind), TONES[kind], comparison[kind])),
    "A fixed task never passed before and always did after, and a broken one the reverse. An unstable one both passed and failed under one harness.",
    others.length > 0 && comparisonsTable("Also tested", others),
    ...Object.entries(breakdown).map(([kind, groups]) =>
      comparisonsTable(
        groups.length > LISTED_GROUPS
          ? `${capital(kind)} (the largest ${LISTED_GROUPS} of ${groups.length})`
          : capital(kind),
        groups
          .slice(0, LISTED_GROUPS)
          .map((group) => [group.label ?? "none given", group.comparison]),
      ),
    ),
  ]);
}

export function tasksOf(status: RunStatus): Section[] {
  const { id } = status;
  if (!status.result) return [];
  if (status.kind === "compare") return fixedAndBroken(id, status.result, status.result);
  if (status.kind === "evolution" && status.result.harness !== status.result.initialHarness) {
    const { test, ood, last } = status.result;
    const others = present<[string, Comparison]>([
      ood && ["Out of distribution", ood],
      last && ["The last round's harness", last.test],
    ]);
    return fixedAndBroken(id, test, status.result, others);
  }
  if (status.kind === "eval") {
    const { episodes } = status.result;
    const endingIn = (outcome: string): string[] => [
      ...new Set(episodes.filter((episode) => episode.outcome === outcome).map(({ task }) => task)),
    ];
    return section("tasks", "What failed", [
      named(id, "Failed", "bad", endingIn("fail")),
      named(id, "No verdict", "warn", endingIn("error")),
    ]);
  }
  if (status.kind !== "mining") return [];
  const names = status.result.admitted.map((text) => ({ text }));
  return section("tasks", "Tasks", [{ kind: "names", label: "Admitted", tone: "good", names }]);
}

export function rejectionsOf({ rejected }: RunStatus): Section[] {
  const rows = rejected.map(({ id, reason }) => [id, reason]);
  return section("rejected", "Not admitted", [
    rows.length > 0 && { kind: "table", heads: ["Task", "Reason"], rows },
  ]);
}
