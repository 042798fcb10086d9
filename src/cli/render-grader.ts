import {
  type Agreement,
  describeExpression,
  type GraderDetail,
  type GraderReport,
  type GraderRound,
  type GraderStatus,
  type JudgedItem,
  type Measured,
  points,
  type RunStatus,
} from "../client/index.js";
import { reportOf } from "../wording/grader.js";
import { clip, count, lines, percent, plural, table } from "./format.js";

const REFERENCES = {
  locked: "the locked set",
  anchors: "the anchors",
  "wrong solutions": "the wrong solutions",
};

export function isSound({ collapsed, items }: GraderReport): boolean {
  return items > 0 && !collapsed;
}

export function renderGraderProgress(status: RunStatus<"grader">, stage: string): string {
  const { id, round, rounds, phase, spent } = status;
  const where = phase === "testing" ? "measuring" : `round ${round} of ${rounds}`;
  return `${id}: ${stage === phase ? where : stage} | ${plural(spent.modelCalls, "model call")}`;
}

/** All that a run's status says of its grader. */
export function renderGrading(status: RunStatus): string {
  const { grader, id, kind } = status;
  const report = reportOf(status);
  const unmeasured = "not measured, for want of labels. `pawl grader label` adds some";
  const score = taskScore(status);
  return lines(
    grader && renderGrader(grader),
    grader &&
      score &&
      `Task score: ${score} | Grader's agreement: ${report ? renderShare(report) : unmeasured}`,
    report && renderReport(report),
    report && `Each verdict: pawl grader show ${id}`,
    grader &&
      grader.version > 0 &&
      (report || kind === "grader") &&
      `Write the grader out with: pawl grader export ${id} --to FILE`,
  );
}

function taskScore(status: RunStatus): string | undefined {
  if (!status.result) return undefined;
  if (status.kind === "eval") return percent(status.result.score);
  if (status.kind !== "compare" && status.kind !== "evolution") return undefined;
  const { baseline, candidate } = status.kind === "compare" ? status.result : status.result.test;
  return `${percent(baseline)} -> ${percent(candidate)}`;
}

function renderGrader({
  version,
  expression,
  afterRound,
  rounds,
  guardsOff,
}: GraderStatus): string {
  const since = afterRound === undefined ? "" : `, since round ${afterRound} of the harness`;
  return lines(
    `Grader, version ${version}${since}: fails an output when ${expression}`,
    ...rounds.map(renderRound),
    guardsOff.length > 0 && `GUARDS OFF: ${guardsOff.join(", ")}.`,
  );
}

function renderRound({
  round,
  offers,
  retired,
  failsWhen,
  mistakes,
  refused,
}: GraderRound): string {
  const selected =
    failsWhen === undefined ? "the fixed checks alone" : describeExpression(failsWhen);
  return lines(
    `  Grader round ${round}: ${selected}, wrong on ${plural(mistakes, "anchor")}`,
    ...offers.map(({ name, detector, refused: why }) =>
      why
        ? `    refused ${name}: ${clip(why, 160)}`
        : `    new ${name}: ${clip(detector?.failure ?? "", 160)}`,
    ),
    refused && `    refused the best expression, ${refused.expression}: ${refused.reason}`,
    retired.length > 0 && `    retired ${retired.join(", ")}`,
  );
}

function renderShare({ agreement, interval }: Agreement): string {
  return `${percent(agreement)} (95% interval ${interval.map(percent).join(" to ")})`;
}

function renderGain({ start, gain }: Measured): string {
  if (!start || !gain) return "";
  return `${percent(start.agreement)} at the start, ${points(gain.difference)} points (${gain.interval.map(points).join(" to ")})`;
}

function renderErrors({ wrong, missed, falseAlarms, items }: Agreement): string {
  return [
    wrong > 0 && `passes ${count(missed)} of ${count(wrong)} wrong`,
    items > wrong && `fails ${count(falseAlarms)} of ${count(items - wrong)} good`,
  ]
    .filter(Boolean)
    .join(", ");
}

function renderReport(report: GraderReport): string {
  const { reference, items, families, abstained, collapsed, groups, mistakes, audit } = report;
  if (items === 0) {
    return "No wrong solution could be made: that takes a reference solution that writes a file with an operator or a number in it.";
  }
  const rows = groups.map((group) => [
    `  ${clip(group.group, 40)}`,
    renderShare(group),
    renderErrors(group),
    renderGain(group),
  ]);
  return lines(
    collapsed && `THE GRADER HAS COLLAPSED: ${collapsed}. No score that it gives shows a gain.`,
    `Agreement on ${REFERENCES[reference]} (${plural(items, "output")}, ${count(families)} task ${families === 1 ? "family" : "families"}): ${renderShare(report)}`,
    report.start && `  ${renderGain(report)}`,
    `  It ${renderErrors(report)}${abstained > 0 ? `, and abstains on ${count(abstained)}` : ""}. Pass rate: ${percent(report.passRate)}.`,
    reference === "anchors" &&
      "  Anchors flatter a grader that was chosen on them. Name a locked set for a fair figure.",
    reference === "wrong solutions" &&
      report.missed > 0 &&
      "  A mutant that passes shows a gap in the tests, unless its change makes no difference.",
    !collapsed &&
      reference !== "wrong solutions" &&
      report.missed > 0 &&
      "  Wrong outputs like those it passes count as solved in any task score that it gives.",
    rows.length > 0 && table(rows),
    mistakes.length > 0 && lines("Where it errs:", ...mistakes.map(renderItem)),
    audit &&
      lines(
        `The judge ${audit.model} gave a verdict on ${count(audit.items)} of ${plural(audit.items + audit.unanswered, "output")}${audit.items > 0 ? `, and agrees on ${renderShare(audit)}` : ""}`,
        ...audit.mistakes.map(renderItem),
      ),
    renderFiring(report),
  );
}

function renderFiring({ firing }: GraderReport): string | undefined {
  const names = [...new Set(firing.flatMap(({ shares }) => Object.keys(shares)))];
  if (names.length === 0) return undefined;
  const rows = firing.map(({ purpose, shares }) => [
    `  ${purpose}`,
    ...names.map((name) => percent(shares[name] ?? 0)),
  ]);
  return lines("Episodes in which each detector fires:", table([["", ...names], ...rows]));
}

function renderItem({ task, label, reason, output, verdict }: JudgedItem): string {
  const said = (verb: string, some: JudgedItem["verdict"]["fired"]): string[] =>
    some.map(({ detector, why }) => `${detector} ${verb}${why && `: ${clip(why, 120)}`}`);
  const fired = verdict.fired.length > 0 ? said("fired", verdict.fired) : ["nothing fired"];
  const details = [...fired, ...said("abstained", verdict.abstained)].join("; ");
  // An output's end says more than its start, which is often the task's own text.
  const end = clip(output, Infinity).replace(/^.+(.{80})$/u, "…$1");
  return `  ${task}: is ${label === "pass" ? "good" : "wrong"} (${reason ? clip(reason, 120) : end}), got ${verdict.decision}; ${details}`;
}

export function renderGraderDetail({ grader, verdicts }: GraderDetail): string {
  const detectors = Object.entries(grader?.grader.detectors ?? {}).map(([name, detector]) => {
    const { failure, code, script, question } = detector;
    const source = (code ?? script ?? question ?? "").trimEnd().replace(/^/gm, "    ");
    return `${name} (${code ? "code" : script ? "script" : "question"}): ${failure}\n${source}`;
  });
  return [
    grader && renderGrader(grader),
    ...detectors,
    verdicts.length > 0 && lines("Verdicts:", ...verdicts.map(renderItem)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
