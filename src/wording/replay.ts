import type { ReplayReport } from "../client/index.js";

export function describeReplay({ outcome, outcomes, reproduced, flaky }: ReplayReport): string {
  return flaky
    ? `Flaky: the repeats did not end alike (${outcomes.join(", ")}).`
    : `Outcome: ${outcome}, ${reproduced ? "as recorded" : "which differs from the record"}.`;
}

export function replayedSteps({ steps }: ReplayReport): string {
  return steps
    .flatMap(({ step, command, output, exitCode }) => [
      `${step}. $ ${command}`,
      output.trimEnd(),
      exitCode === 0 ? "" : `[exit code ${exitCode}]`,
    ])
    .filter(Boolean)
    .join("\n");
}
