import type { Comparison, GainContext, PartEffect, RunStatus } from "../client/index.js";
import { clip, count, percent, plural, points, range, shortHash, type Table } from "./format.js";

type Forks = NonNullable<NonNullable<RunStatus<"compare">["result"]>["forks"]>;

export const TASK_CHANGES = ["fixed", "broken", "unstable"] as const;

/** An episode's outcome, or why it has none. */
export function stateOfEpisode(
  { role, purpose }: { role: string; purpose: string },
  outcome: string | undefined,
): string {
  if (role !== "executor") return outcome ?? role;
  return outcome ?? (purpose === "imported" ? "ungraded" : "unfinished");
}

export function doubtsAbout(comparison: Comparison): string[] {
  const {
    verdict,
    caveat,
    difference,
    errors,
    errorsBySide: sides,
    errorsMayHideHarm,
  } = comparison;
  const bySide = sides
    ? `: ${count(sides.baseline)} of the baseline's and ${count(sides.candidate)} of the candidate's`
    : "";
  return [
    verdict === "undecided" &&
      !caveat &&
      difference !== 0 &&
      "Chance alone could give this difference. More tasks would narrow the interval.",
    errors > 0 && `${plural(errors, "episode")} had no verdict${bySide}.`,
    errorsMayHideHarm === true && "With those scored against the candidate, it is worse.",
  ].filter((doubt) => doubt !== false);
}

export function describeTampering({ result }: RunStatus): string[] {
  return (result && "reports" in result ? result.reports : []).flatMap(
    ({ harness, tampering, episodes }) =>
      tampering
        ? `Harness ${shortHash(harness)} failed ${count(tampering.episodes)} of ${plural(episodes, "episode")} for tampering with the grade. In ${tampering.episode}, ${tampering.message}.`
        : [],
  );
}

export function describeReuse(earlierTestUses: number): string | undefined {
  if (earlierTestUses === 0) return undefined;
  return `These test tasks were also used by ${plural(earlierTestUses, "other run")}. The best of several runs looks better than it is.`;
}

export function describeRetries({ k, score }: GainContext["baselinePassAtK"]): string {
  return `Given ${k === 1 ? "1 try" : `${k} tries`} at each task, the baseline passes ${percent(score)} (pass@${k}).`;
}

export function describeForks({ carried, episodes, sharedCalls }: Forks): string {
  return `The candidate's episodes forked from the baseline's: ${carried} of ${episodes} changed nothing, and ${plural(sharedCalls, "model call")} were shared.`;
}

export function describeUse(part: string, used: number, episodes: number): string {
  if (used > 0) return `used in ${used} of ${episodes} episodes`;
  const unrun = part.endsWith(".js") ? "NOT CALLED" : "CHANGED NOTHING";
  return `${part.endsWith(".md") ? "NOT OPENED" : unrun} in any of ${episodes} episodes`;
}

export function ablationTable(parts: readonly PartEffect[]): Table {
  return {
    heads: ["Part", "Effect", "Points", "Tokens", "Used in", "Text"],
    rows: parts.map(({ name, text, effect, comparison, tokens, usedIn }) => [
      name,
      effect,
      `${points(comparison.difference)} (${range(comparison.interval)})`,
      `${tokens > 0 ? "+" : ""}${count(tokens)}`,
      usedIn === undefined ? "" : count(usedIn),
      clip(text, 60),
    ]),
  };
}

export const ABLATION_NOTES = [
  "Points and tokens a task are what having the part adds. All the intervals hold together, at 95%.",
  "Each part is taken out alone, so two that do the same job may both seem idle.",
];
