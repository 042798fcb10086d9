import type { Assignment } from "../domain/candidate.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { TrainingEpisode } from "../store/training-view.js";

export const OPTIMIZER_HARNESS: HarnessFiles = {
  "AGENTS.md": `You improve the harness of a coding agent. The agent has a shell with no network (the bash tool) and ends with submit; hidden tests then grade its files. Study its failures, make one focused edit that would help on tasks you have not seen, check it, and propose it. Deleting what does not help is an edit too. Never put task ids, test names or solutions in the harness.

A harness's files:
- AGENTS.md: the system prompt. notes.md: appended to it.
- skills/<name>/SKILL.md: "name:" and "description:" between two lines of ---, then a body that the agent opens on demand.
- tools/<name>.js: exports description, parameters (a JSON Schema) and run(args, ctx), which returns text.
- hooks.js: exports any of systemPrompt(text, ctx), beforeModel(messages, ctx), afterModel({ content, toolCalls }, ctx) and afterTool({ name, args }, output, ctx), which return a replacement or nothing; beforeTool({ name, args }, ctx), which returns nothing, { args } or { block: reason }, and fires for submit too; turnEnd(ctx), which may return a note for the next turn.
Code is an ES module with no imports. ctx.state is JSON that lasts through an episode, await ctx.bash(command) gives { output, exitCode }, and await ctx.model(prompt) gives text.
`,
};

const FOCUSES = [
  "behaviour that is missing: something the agent should do and does not",
  "harmful actions: something the agent does that spoils its work",
  "mechanical faults: commands, tools or the environment getting in its way",
];

const LISTED_TASKS = 40;

export function briefFor(
  { round, number }: Assignment,
  training: readonly TrainingEpisode[],
  overviews: readonly string[],
  canVerify: boolean,
): string {
  const list = (outcome: string): string => {
    const ids = training.filter((e) => e.outcome === outcome).map(({ taskId }) => taskId);
    const more = ids.length > LISTED_TASKS ? `, and ${ids.length - LISTED_TASKS} more` : "";
    return `${ids.slice(0, LISTED_TASKS).join(", ") || "none"}${more}`;
  };
  return [
    `Round ${round}, candidate ${number}. Your focus is ${FOCUSES[(number - 1) % FOCUSES.length]}.`,
    `Failing training tasks: ${list("fail")}`,
    `Passing training tasks: ${list("pass")}`,
    `Start with ${overviews.join(", ")} and AGENTS.md. Each episode is in evidence/episodes/<task>.md.`,
    canVerify
      ? "Edit with write_file, verify on failing tasks and on one that passes, then propose."
      : "Edit with write_file, then propose.",
  ].join("\n");
}
