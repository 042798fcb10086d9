import { points, type RunStatus } from "../client/index.js";
import { count, lines, percent, plural, someOf } from "./format.js";
import { renderSpend } from "./render.js";
import { agreementInBrief } from "./render-grader.js";

const HEADLINES = {
  better: "The edit helped",
  worse: "The edit did harm",
  undecided: "The edit made no difference that these tasks can show",
};

/** Names come from users and tasks, and must not become links, mentions, markup or table cells. */
function literal(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[^\p{L}\p{N} ,.-]|(?<=www)\./giu, (mark) => `&#${mark.codePointAt(0)};`);
}

/** A comparison, for a pull request or a CI job's summary. */
export function comparisonAsMarkdown(
  status: RunStatus<"compare">,
  names: [string, string],
): string {
  const { id, result, spent, note, state } = status;
  if (!result) return `### Pawl: no verdict\n\nRun ${literal(id)} is ${state}.\n`;
  const { baseline, candidate, difference, interval, verdict, caveat, tokensPerTask, errors } =
    result;
  const listed = (["fixed", "broken", "unstable"] as const).map(
    (kind) =>
      result[kind].length > 0 &&
      `- ${result[kind].length} ${kind}: ${literal(someOf(result[kind]))}`,
  );
  return lines(
    `### Pawl: ${HEADLINES[verdict]}`,
    "",
    `**${points(difference)} points** on ${plural(result.tasks, "task")} (95% interval ${points(interval[0])} to ${points(interval[1])}): \`${verdict}\`${caveat ? `, as ${caveat}` : ""}.`,
    "",
    `| | ${literal(names[0])} | ${literal(names[1])} |`,
    "|---|---|---|",
    `| Passed | ${percent(baseline)} | ${percent(candidate)} |`,
    `| Tokens a task | ${count(tokensPerTask.baseline)} | ${count(tokensPerTask.candidate)} |`,
    "",
    ...listed,
    status.grader && `- ${literal(agreementInBrief(status))}`,
    errors > 0 && `- ${plural(errors, "episode")} had no verdict`,
    `- Run ${literal(id)} spent ${renderSpend(spent)}`,
    note && `- ${literal(note)}`,
    "",
  );
}
