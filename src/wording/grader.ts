import type {
  Agreement,
  Detector,
  GraderReport,
  GraderRound,
  JudgedItem,
  Measured,
  RunStatus,
} from "../client/index.js";
import { describeExpression } from "../domain/expression.js";
import { clip, count, percent, plural, points, range, scoreOrNone, type Table } from "./format.js";

const REFERENCES = {
  locked: "the locked set",
  anchors: "the anchors",
  "wrong solutions": "the wrong solutions",
};

export const UNMEASURED = "not measured, for want of labels. `pawl grader label` adds some";
export const NO_MUTANTS =
  "No wrong solution could be made: that takes a reference solution that writes a file with an operator or a number in it.";

export function reportOf(status: RunStatus): GraderReport | undefined {
  return status.kind === "grader" ? status.result : status.grader?.report;
}

export function agreementInBrief(status: RunStatus): string {
  const report = reportOf(status);
  if (!report) return status.grader && status.result ? "grader not measured" : "";
  return `grader agreement ${percent(report.agreement)}${report.collapsed ? " (collapsed)" : ""}`;
}

export function taskScore(status: RunStatus): string | undefined {
  if (!status.result) return undefined;
  if (status.kind === "eval") return scoreOrNone(status.result.score);
  if (status.kind !== "compare" && status.kind !== "evolution") return undefined;
  const { baseline, candidate, tasks } =
    status.kind === "compare" ? status.result : status.result.test;
  return tasks === 0 ? scoreOrNone(null) : `${percent(baseline)} -> ${percent(candidate)}`;
}

export function describeShare({ agreement, interval }: Agreement): string {
  return `${percent(agreement)} (95% interval ${interval.map(percent).join(" to ")})`;
}

export function describeGain({ start, gain }: Measured): string {
  if (!start || !gain) return "";
  return `${percent(start.agreement)} at the start, ${points(gain.difference)} points (${range(gain.interval)})`;
}

export function describeErrors({ wrong, missed, falseAlarms, items }: Agreement): string {
  return [
    wrong > 0 && `passes ${count(missed)} of ${count(wrong)} wrong`,
    items > wrong && `fails ${count(falseAlarms)} of ${count(items - wrong)} good`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeReference({ reference, items, families }: GraderReport): string {
  return `${REFERENCES[reference]} (${plural(items, "output")}, ${count(families)} task ${families === 1 ? "family" : "families"})`;
}

/** What it gets wrong, and how far its agreement can be trusted. */
export function remarksOn(report: GraderReport): string[] {
  const { reference, abstained, collapsed, missed, passRate } = report;
  const ofTests = reference === "wrong solutions";
  return [
    `It ${describeErrors(report)}${abstained > 0 ? `, and abstains on ${count(abstained)}` : ""}. Pass rate: ${percent(passRate)}.`,
    reference === "anchors" &&
      "Anchors flatter a grader that was chosen on them. Name a locked set for a fair figure.",
    ofTests &&
      missed > 0 &&
      "A mutant that passes shows a gap in the tests, unless its change makes no difference.",
    !collapsed &&
      !ofTests &&
      missed > 0 &&
      "Wrong outputs like those it passes count as solved in any task score that it gives.",
  ].filter((remark) => remark !== false);
}

export function describeAudit(audit: NonNullable<GraderReport["audit"]>): string {
  const { model, items, unanswered } = audit;
  return `The judge ${model} gave a verdict on ${count(items)} of ${plural(items + unanswered, "output")}${items > 0 ? `, and agrees on ${describeShare(audit)}` : ""}`;
}

export function groupsTable({ groups }: GraderReport): Table {
  return {
    heads: ["Group", "Agreement", "Errors", ""],
    rows: groups.map((group) => [
      clip(group.group, 40),
      describeShare(group),
      describeErrors(group),
      describeGain(group),
    ]),
  };
}

export function firingTable({ firing }: GraderReport): Table | undefined {
  const names = [...new Set(firing.flatMap(({ shares }) => Object.keys(shares)))];
  if (names.length === 0) return undefined;
  return {
    heads: ["", ...names],
    rows: firing.map(({ purpose, shares }) => [
      purpose,
      ...names.map((name) => percent(shares[name] ?? 0)),
    ]),
  };
}

export function describeSelected({ failsWhen }: GraderRound): string {
  return failsWhen === undefined ? "the fixed checks alone" : describeExpression(failsWhen);
}

export function eventsOf({ offers, refused, retired }: GraderRound): string[] {
  return [
    ...offers.map(({ name, detector, refused: why }) =>
      why
        ? `refused ${name}: ${clip(why, 160)}`
        : `new ${name}: ${clip(detector?.failure ?? "", 160)}`,
    ),
    ...(refused ? [`refused the best expression, ${refused.expression}: ${refused.reason}`] : []),
    ...(retired.length > 0 ? [`retired ${retired.join(", ")}`] : []),
  ];
}

export function describeFiring({ fired, abstained }: JudgedItem["verdict"]): string {
  const said = (verb: string, some: typeof fired): string[] =>
    some.map(({ detector, why }) => `${detector} ${verb}${why && `: ${clip(why, 120)}`}`);
  return [
    ...(fired.length > 0 ? said("fired", fired) : ["nothing fired"]),
    ...said("abstained", abstained),
  ].join("; ");
}

export function describeLabel({ label, reason, output }: JudgedItem): string {
  // An output's end says more than its start, which is often the task's own text.
  const end = clip(output, Infinity).replace(/^.+(.{80})$/u, "…$1");
  return `${label === "pass" ? "good" : "wrong"} (${reason ? clip(reason, 120) : end})`;
}

export function describeDetector(name: string, { failure, code, script }: Detector): string {
  return `${name} (${code ? "code" : script ? "script" : "question"}): ${failure}`;
}

export function sourceOf({ code, script, question }: Detector): string {
  return (code ?? script ?? question ?? "").trimEnd();
}
