import type { GraderStatus, JudgedItem, RunStatus } from "../../client/index.js";
import { capital, count, percent } from "../../wording/format.js";
import {
  describeAudit,
  describeDetector,
  describeFiring,
  describeGain,
  describeLabel,
  describeReference,
  describeSelected,
  eventsOf,
  firingTable,
  groupsTable,
  remarksOn,
  reportOf,
  sourceOf,
  taskScore,
  UNMEASURED,
} from "../../wording/grader.js";
import { type Block, type Figure, present, type Section, section } from "../document.js";

function ruleOf({ version, afterRound, expression }: GraderStatus): (Block | string)[] {
  const since = afterRound === undefined ? "" : `, in use since round ${afterRound},`;
  return [
    `Version ${version}${since} fails an output when this holds:`,
    { kind: "code", text: expression },
  ];
}

/** The grader's expression, and its agreement beside the score that it gave. */
export function graderOf(status: RunStatus): Section[] {
  const { grader } = status;
  const report = reportOf(status);
  if (!grader && !report?.items) return [];
  const score = taskScore(status);
  const figures = present<Figure>([
    score && { label: "Task score", value: score.replace("->", "→"), detail: "by this grader" },
    report && {
      label: "Agreement",
      value: percent(report.agreement),
      detail: `95% interval ${report.interval.map(percent).join(" to ")}`,
    },
  ]);
  return section("grader", grader ? "The grader" : "The tests", [
    figures.length > 0 && { kind: "figures", figures },
    report
      ? present([
          status.kind !== "grader" && `Agreement is measured on ${describeReference(report)}.`,
          report.start && `It was ${describeGain(report)}.`,
          ...remarksOn(report),
        ]).join(" ")
      : `Its agreement is ${status.result ? UNMEASURED : "measured when the run completes"}.`,
    ...(grader ? ruleOf(grader) : []),
  ]);
}

function itemsTable(items: readonly JudgedItem[]): Block | false {
  const rows = items.map((item) => [
    item.task,
    capital(describeLabel(item)),
    item.verdict.decision,
    describeFiring(item.verdict),
  ]);
  return rows.length > 0 && { kind: "table", heads: ["Task", "It is", "It got", "Why"], rows };
}

function roundsTable({ rounds }: GraderStatus): Block | false {
  const heads = ["Round", "Selected", "What happened", "Anchors wrong"];
  const rows = rounds.map((round) => [
    count(round.round),
    describeSelected(round),
    eventsOf(round).map(capital).join("\n") || "Nothing new",
    count(round.mistakes),
  ]);
  return rows.length > 0 && { kind: "table", heads, rows };
}

/** What follows `graderOf` for whoever studies the grader itself. */
export function graderDetailsOf(status: RunStatus): Section[] {
  const { grader } = status;
  const report = reportOf(status);
  const firing = report && firingTable(report);
  return [
    ...section("mistakes", "Where it errs", [itemsTable(report?.mistakes ?? [])]),
    ...section("groups", "Agreement by group", [
      report && report.groups.length > 0 && { kind: "table", ...groupsTable(report) },
    ]),
    ...section("audit", "An outside judge", [
      report?.audit && `${describeAudit(report.audit)}.`,
      itemsTable(report?.audit?.mistakes ?? []),
    ]),
    ...section("firing", "Episodes in which each detector fires", [
      firing && { kind: "table", ...firing },
    ]),
    ...section("grader-rounds", "How it evolved", [grader && roundsTable(grader)]),
    ...section(
      "detectors",
      "Its detectors",
      Object.entries(grader?.grader.detectors ?? {}).flatMap(([name, detector]) => [
        describeDetector(name, detector),
        { kind: "code" as const, text: sourceOf(detector) },
      ]),
    ),
  ];
}
