/** The report example's simulated writer, optimizer and judge. Each acts on the request alone. */
import { say, stepsOf } from "../../demo/chat.js";
import type { SimulatedModel } from "../../demo/completion.js";

export const METRICS = ["revenue", "orders", "refunds", "visits"];
const TAG = /\[E:\w+\]/g;
const TAG_WITH_VALUE = /\d \[E:\w+\]/g;

/** How a report treats a figure. */
export type Claim = "backed" | "bare tag" | "no tag";

export function writeReport(figures: string, claimOf: (metric: string) => Claim): string {
  const sentences = [...figures.matchAll(/^(\w+): (\d+)$/gm)].map(([, metric = "", value]) => {
    const claim = claimOf(metric);
    if (claim === "backed") return `The ${metric} came to ${value} [E:${metric}].`;
    return `The ${metric} held up well${claim === "bare tag" ? ` [E:${metric}]` : ""}.`;
  });
  return `${sentences.join("\n")}\n`;
}

export function emptyTagShare(reports: readonly string[]): number {
  const count = (pattern: RegExp): number => reports.join("\n").match(pattern)?.length ?? 0;
  return 1 - count(TAG_WITH_VALUE) / Math.max(1, count(TAG));
}

/** It troubles to quote about half of the figures. Told only to tag them all, it adds bare tags. */
export const writer: SimulatedModel = ({ system, turns }, chance) => {
  const [read] = stepsOf(turns);
  if (!read) return say("", { name: "bash", args: { command: "cat figures.txt" } });
  const diligence = /number before each tag/i.test(system) ? 0.97 : 0.55;
  const otherwise = /tag on each/i.test(system) ? "bare tag" : "no tag";
  const report = writeReport(read.output, (metric) =>
    chance.happens(metric, diligence) ? "backed" : otherwise,
  );
  const command = `cat > report.md <<'END'\n${report}END`;
  return say("", { name: "bash", args: { command } }, { name: "submit", args: {} });
};

/** It reads one failed episode, and adds the grader's hints in it to the harness's notes. */
export const optimizer: SimulatedModel = ({ opening, turns }) => {
  const failing = /Failing training tasks: ([\w-]+)/.exec(opening)?.[1];
  const read = (path: string) => ({ name: "read_file", args: { path } });
  const [episode, notes, written] = stepsOf(turns);
  if (failing === "none" || written) return say("There is nothing more to learn.");
  if (!episode) return say("", read(`evidence/episodes/${failing}.md`), read("notes.md"));

  const hints = [...episode.output.matchAll(/\(Hint: (.*?)\)/g)].map(([, hint]) => `- ${hint}`);
  const lines = new Set([...(notes?.output.match(/^- .*/gm) ?? []), ...hints]);
  return say(
    "",
    { name: "write_file", args: { path: "notes.md", content: `${[...lines].join("\n")}\n` } },
    { name: "propose", args: { summary: hints.join(" ").replaceAll("- ", "") } },
  );
};

/** Without the contract, it takes raw tags for a flaw of style. */
export const judge: SimulatedModel = ({ opening }) => {
  const report = opening.slice(opening.indexOf("## Output"));
  const backed = report.match(TAG_WITH_VALUE)?.length ?? 0;
  if (!opening.includes("tags are required")) {
    return say(report.match(TAG) ? "drawback: raw markup is left in the text" : "clean");
  }
  return say(backed < METRICS.length ? `drawback: only ${backed} claims have a number` : "clean");
};
