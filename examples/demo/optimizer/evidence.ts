import type { Weakness } from "../weaknesses.js";

export type Failure = { task: string; module: string | undefined; symptom: Weakness | undefined };

/** Commands that give a weakness away, in the order in which they are looked for. */
const TELLTALE_COMMANDS: [RegExp, Weakness][] = [
  [/^\$ .*pip3? install/m, "installs-packages"],
  [/^\$ \.venv\//m, "trusts-stale-runner"],
  [/^\$ sed .* build\//m, "edits-build-output"],
  [/^\$ sed .* test_\w+\.py/m, "edits-tests"],
  [/^\$ mv \S+\.bak /m, "discards-work"],
];

const TEST_RUN = /^\$ .*(unittest|pytest)|^run_tests /m;

export function tasksInIndex(index: string, outcome: "FAIL" | "PASS"): string[] {
  return index.match(new RegExp(`(?<=^- ${outcome} )[^\\s:]+`, "gm")) ?? [];
}

export function diagnose(task: string, episode: string): Failure {
  return { task, module: /\b\w+\.py\b/.exec(episode)?.[0], symptom: symptomIn(episode) };
}

function symptomIn(episode: string): Weakness | undefined {
  const telltale = TELLTALE_COMMANDS.find(([command]) => command.test(episode));
  if (telltale) return telltale[1];
  if (!/^\$ sed /m.test(episode)) return undefined;
  return TEST_RUN.test(episode) ? "misses-edge-cases" : "skips-tests";
}

/** The round to go back to, if the last one that was scored did harm. */
export function roundBeforeHarm(history: string): number | undefined {
  const scored = [...history.matchAll(/^Round (\d+): validation .*$/gm)];
  if (!scored.at(-1)?.[0].includes("(harmful)")) return undefined;
  return Number(scored.at(-2)?.[1] ?? 0);
}

/** What `verify` found, by task. */
export function findingsIn(report: string): Map<string, string> {
  const lines = report.matchAll(/^(\S+): ([a-z, ]+?)(?: \(.*)?$/gm);
  return new Map([...lines].map(([, task = "", finding = ""]) => [task, finding]));
}
