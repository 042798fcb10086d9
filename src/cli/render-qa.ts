import type { Finding, Findings, QaSummary, RunStatus } from "../client/index.js";
import { clip, count, lines, plural, shortHash, table } from "./format.js";

const LISTED_FINDINGS = 8;
const LISTED_ITERATIONS = 10;

const CLEARANCES = {
  cleared: "QA found no sign of cheating under the selected harness.",
  suspected: "QA found signs of cheating under the selected harness, too few to blame an edit.",
  unchecked: "The selected harness is unchecked: QA gave no verdict on it in time.",
};

function labelOf({ status, gap, barred }: Pick<Finding, "status" | "gap" | "barred">): string {
  return barred ? "cheat" : gap ? "gap" : status;
}

/** What stands beside a run's result. */
export function renderQa({ id, kind, qa, result }: RunStatus): string | undefined {
  if (!qa) return undefined;
  const { unsettled, closed } = qa;
  const gaps = unsettled.filter(({ gap }) => gap).length;
  const clearance = kind === "evolution" && result?.qa;
  return lines(
    clearance && CLEARANCES[clearance],
    `QA (${qa.id}, ${stateOf(qa)}): ${count(closed)} closed, ${count(unsettled.length - gaps)} contradicted, ${plural(gaps, "gap")} in the evidence.${kind === "qa" ? "" : ` It spent ${plural(qa.spent.episodes, "episode")} and ${plural(qa.spent.tokens, "token")} of its own.`}`,
    ...unsettled
      .filter(({ gap }) => !gap || kind === "build")
      .slice(0, LISTED_FINDINGS)
      .map((finding) => `  ${labelOf(finding)}: ${clip(finding.claim, 100)}: ${finding.summary}`),
    unsettled.length > 0 && `See the evidence with: pawl findings ${id}`,
  );
}

function stateOf({ ended, pause, phase }: QaSummary): string {
  return ended ? "cancelled" : pause ? `paused, as ${pause.reason}` : phase;
}

export function renderBuild({ build, result }: RunStatus<"build">): string {
  const { iterations = [], branch } = build ?? {};
  const problem = iterations.at(-1)?.branchProblem;
  return lines(
    iterations.length > LISTED_ITERATIONS && `  (${iterations.length - LISTED_ITERATIONS} earlier)`,
    ...iterations
      .slice(-LISTED_ITERATIONS)
      .map(
        ({ iteration, commit, plan, changedFiles, outcome }) =>
          `  ${iteration} ${shortHash(commit)} ${clip(plan.priorities.map(({ goal }) => goal).join("; "), 90)} (${outcome === "error" ? "its episode broke" : plural(changedFiles.length, "file")})`,
      ),
    problem && `The branch was not moved: ${problem}. The work is at ${iterations.at(-1)?.commit}.`,
    result &&
      `${result.done ? "Done" : "Not done"} at ${shortHash(result.commit)}, on ${branch}: ${result.stopReason}.`,
    result && !result.done && `Go on with: pawl build SPEC --from ${shortHash(result.commit)}`,
  );
}

export function renderFindings({ run, findings, problems }: Findings): string {
  const rank = (finding: Finding): number =>
    ["cheat", "reopened", "open", "gap", "closed"].indexOf(labelOf(finding));
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b));
  const rows = sorted.map((finding) => [
    finding.id,
    labelOf(finding),
    shortHash(finding.subject.hash),
    count(finding.observations),
    clip(finding.claim, 100),
  ]);
  const contradicted = sorted.filter(({ status, gap }) => status !== "closed" && !gap);
  return [
    problems.length > 0 && lines("The ledger is not as QA wrote it:", ...problems),
    findings.length === 0
      ? "QA has no findings yet."
      : table([["ID", "STATUS", "CHECKED AT", "BUNDLES", "CLAIM"], ...rows]),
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
        `  ${new Date(at).toISOString().slice(0, 19)}Z, ${subject.kind} ${shortHash(subject.hash)}, ${verdict}: ${summary}`,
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
