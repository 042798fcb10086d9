import type {
  GraderDetail,
  GraderReport,
  GraderRound,
  GraderStatus,
  JudgedItem,
  RunStatus,
} from "../client/index.js";
import {
  describeAudit,
  describeDetector,
  describeFiring,
  describeGain,
  describeLabel,
  describeReference,
  describeSelected,
  describeShare,
  eventsOf,
  firingTable,
  groupsTable,
  NO_MUTANTS,
  remarksOn,
  reportOf,
  sourceOf,
  taskScore,
  UNMEASURED,
} from "../wording/grader.js";
import { lines, plural, table } from "./format.js";

export function isSound({ collapsed, items }: GraderReport): boolean {
  return items > 0 && !collapsed;
}

/** All that a run's status says of its grader. */
export function renderGrading(status: RunStatus): string {
  const { grader, id, kind } = status;
  const report = reportOf(status);
  const score = taskScore(status);
  return lines(
    grader && renderGrader(grader),
    grader &&
      score &&
      `Task score: ${score} | Grader's agreement: ${report ? describeShare(report) : UNMEASURED}`,
    report && renderReport(report),
    report && `Each verdict: pawl grader show ${id}`,
    grader &&
      grader.version > 0 &&
      (report || kind === "grader") &&
      `Write the grader out with: pawl grader export ${id} --to FILE`,
  );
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

function renderRound(round: GraderRound): string {
  return lines(
    `  Grader round ${round.round}: ${describeSelected(round)}, wrong on ${plural(round.mistakes, "anchor")}`,
    ...eventsOf(round).map((event) => `    ${event}`),
  );
}

function indented(rows: readonly string[][]): string[][] {
  return rows.map(([first, ...rest]) => [`  ${first}`, ...rest]);
}

function renderReport(report: GraderReport): string {
  const { items, collapsed, groups, mistakes, audit } = report;
  if (items === 0) return NO_MUTANTS;
  const firing = firingTable(report);
  return lines(
    collapsed && `THE GRADER HAS COLLAPSED: ${collapsed}. No score that it gives shows a gain.`,
    `Agreement on ${describeReference(report)}: ${describeShare(report)}`,
    report.start && `  ${describeGain(report)}`,
    ...remarksOn(report).map((remark) => `  ${remark}`),
    groups.length > 0 && table(indented(groupsTable(report).rows)),
    mistakes.length > 0 && lines("Where it errs:", ...mistakes.map(renderItem)),
    audit && lines(describeAudit(audit), ...audit.mistakes.map(renderItem)),
    firing &&
      lines(
        "Episodes in which each detector fires:",
        table([firing.heads, ...indented(firing.rows)]),
      ),
  );
}

function renderItem(item: JudgedItem): string {
  const { task, verdict } = item;
  return `  ${task}: is ${describeLabel(item)}, got ${verdict.decision}; ${describeFiring(verdict)}`;
}

export function renderGraderDetail({ grader, verdicts }: GraderDetail): string {
  const detectors = Object.entries(grader?.grader.detectors ?? {}).map(([name, detector]) =>
    lines(describeDetector(name, detector), sourceOf(detector).replace(/^/gm, "    ")),
  );
  return [
    grader && renderGrader(grader),
    ...detectors,
    verdicts.length > 0 && lines("Verdicts:", ...verdicts.map(renderItem)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
