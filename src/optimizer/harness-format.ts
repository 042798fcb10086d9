/** What a harness may hold. It is in the brief rather than the prompt, so that no self-update can lose it. */
import { type AgentSettings, outsideAgentOf } from "../domain/agent-settings.js";
import type { HarnessFiles } from "../domain/harness.js";
import { adapterFor } from "../executors/index.js";
import { AGENT_HOME } from "../executors/places.js";
import { agentLayoutOf, CODE_FOLDER } from "../harness/layout.js";

function describeCode(folder: string): string {
  return `- ${folder}tools/<name>.js: exports description, parameters (a JSON Schema) and run(args, ctx), which returns text.
- ${folder}hooks.js: exports any of systemPrompt(text, ctx), beforeModel(messages, ctx), afterModel({ content, toolCalls }, ctx) and afterTool({ name, args }, output, ctx), which return a replacement or nothing; beforeTool({ name, args }, ctx), which returns nothing, { args } or { block: reason }, and fires for submit too; turnEnd(ctx), which may return a note for the next turn.
Code is an ES module with no imports. ctx.state is JSON that lasts through an episode, await ctx.bash(command) gives { output, exitCode }, and await ctx.model(prompt) gives text.`;
}

export const HARNESS_FORMAT = `A harness's files:
- AGENTS.md: the system prompt. notes.md: appended to it.
- skills/<name>/SKILL.md: "name:" and "description:" between two lines of ---, then a body that the agent opens on demand.
${describeCode("")}`;

export function describeHarness(files: HarnessFiles, agent: AgentSettings): string {
  const layout = agentLayoutOf(files);
  const outside = outsideAgentOf(agent);
  const adapter = outside && adapterFor(outside);
  const lines = layout
    ? [
        "A harness's files, which lie in the task's repository:",
        layout.guide,
        adapter ? adapter.layout?.programGuide : describeCode(`${CODE_FOLDER}/`),
      ]
    : [
        HARNESS_FORMAT,
        adapter &&
          `This agent's harness is only AGENTS.md, notes.md and skills, whose scripts it finds in ${AGENT_HOME}/skills/<name>. hooks.js and tools/ are refused.`,
      ];
  const ending =
    adapter &&
    `${adapter.title} does the tasks, with a loop and tools of its own. There is no submit tool: the episode ends when the agent stops.`;
  return [...lines, ending].filter(Boolean).join("\n");
}
