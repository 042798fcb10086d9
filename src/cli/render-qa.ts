import type { Finding, Findings, RunStatus } from "../client/index.js";
import { describeBranchProblem, describeChange, goalsOf } from "../wording/build.js";
import {
  byGravity,
  CLEARANCES,
  clearanceOf,
  describeQaSpend,
  describeTally,
  labelOf,
  stateOfQa,
} from "../wording/findings.js";
import { clip, count, lines, shortHash, table, timeOf } from "./format.js";

const LISTED_FINDINGS = 8;
const LISTED_ITERATIONS = 10;

/** What stands beside a run's result. */
export function renderQa(status: RunStatus): string | undefined {
  const { id, kind, qa } = status;
  if (!qa) return undefined;
  const { unsettled } = qa;
  const clearance = clearanceOf(status);
  return lines(
    clearance && CLEARANCES[clearance],
    `QA (${qa.id}, ${stateOfQa(qa)}): ${describeTally(qa)}.${kind === "qa" ? "" : ` ${describeQaSpend(qa)}`}`,
    ...unsettled
      .filter(({ gap }) => !gap || kind === "build")
      .slice(0, LISTED_FINDINGS)
      .map((finding) => `  ${labelOf(finding)}: ${clip(finding.claim, 100)}: ${finding.summary}`),
    unsettled.length > 0 && `See the evidence with: pawl findings ${id}`,
  );
}

export function renderBuild({ build, result }: RunStatus<"build">): string {
  const { iterations = [], branch } = build ?? {};
  return lines(
    iterations.length > LISTED_ITERATIONS && `  (${iterations.length - LISTED_ITERATIONS} earlier)`,
    ...iterations
      .slice(-LISTED_ITERATIONS)
      .map(
        (made) =>
          `  ${made.iteration} ${shortHash(made.commit)} ${clip(goalsOf(made), 90)} (${describeChange(made)})`,
      ),
    describeBranchProblem(iterations),
    result &&
      `${result.done ? "Done" : "Not done"} at ${shortHash(result.commit)}, on ${branch}: ${result.stopReason}.`,
    result &&
      !result.done &&
      `To go on, repeat your \`pawl build\` with a new --id and --from ${shortHash(result.commit)}`,
  );
}

export function renderFindings({ run, qa, findings, problems, stopped }: Findings): string {
  const sorted = findings.toSorted(byGravity);
  const rows = sorted.map((finding) => [
    finding.id,
    labelOf(finding),
    shortHash(finding.subject.hash),
    timeOf(finding.evidence.at(-1)?.at ?? 0),
    count(finding.observations),
    clip(finding.claim, 100),
  ]);
  const contradicted = sorted.filter(({ status, gap }) => status !== "closed" && !gap);
  return [
    stopped && `QA (${qa}) is checking nothing, as ${stopped}. These may be out of date.`,
    problems.length > 0 && lines("The ledger is not as QA wrote it:", ...problems),
    findings.length === 0
      ? "QA has no findings yet."
      : table([["ID", "STATUS", "CHECKED ON", "WHEN", "BUNDLES", "CLAIM"], ...rows]),
    ...contradicted.slice(0, LISTED_FINDINGS).map((finding) => renderFinding(finding, 1)),
    findings.length > 0 && `One finding's evidence and history: pawl findings ${run} ID`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function renderFinding(finding: Finding, bundles = Infinity): string {
  const { id, claim, history, evidence, check } = finding;
  const indent = (text: string): string => text.trimEnd().replace(/^/gm, "      ");
  return lines(
    `${id} (${labelOf(finding)}). The claim: ${claim}`,
    `  History: ${history.map(({ status, subject }) => `${status} at ${shortHash(subject.hash)}`).join(", ")}`,
    check && `  Check:\n${indent(check)}`,
    ...evidence
      .slice(-bundles)
      .flatMap(({ at, subject, verdict, summary, records }) => [
        `  ${timeOf(at)}, ${subject.kind} ${shortHash(subject.hash)}, ${verdict}: ${summary}`,
        ...records
          .filter(({ observation }) => observation.trim())
          .map(({ task, episode, observation }) =>
            indent(
              [task, episode && `(episode ${episode})`, observation].filter(Boolean).join(" "),
            ),
          ),
      ]),
  );
}
