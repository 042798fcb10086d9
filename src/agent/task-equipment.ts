/** Gives the built-in agent the tools and skills that its task offers. */
import { z } from "zod";
import type { GradingPlan } from "../domain/episode.js";
import { readResponse, requestCommand } from "../grading/servers.js";
import type { Harness } from "../harness/load.js";
import type { ContentStore } from "../store/content.js";
import { type Equipment, equipmentSchema } from "../tasks/equipment.js";
import type { Effects } from "./effects.js";
import type { Tool, ToolResult } from "./tool.js";

const callResultSchema = z.object({
  content: z
    .array(
      z.object({
        type: z.string(),
        text: z.string().optional(),
        uri: z.string().optional(),
        resource: z.object({ text: z.string().optional() }).optional(),
      }),
    )
    .default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export async function equipmentOf(plan: GradingPlan, content: ContentStore): Promise<Equipment> {
  if (!plan.equipment) return { tools: [], skills: [] };
  return content.getJson(plan.equipment, equipmentSchema);
}

export function serverTools(tools: Equipment["tools"], effects: Effects): Tool[] {
  return tools.map(({ server, ownName, ...spec }) => ({
    ...spec,
    async run(args): Promise<ToolResult> {
      const command = requestCommand(server, "tools/call", { name: ownName, arguments: args });
      const answer = readResponse(await effects.runCommand(command), callResultSchema);
      return { output: "problem" in answer ? `Error: ${answer.problem}` : render(answer.result) };
    },
  }));
}

function render({ content, structuredContent, isError }: z.infer<typeof callResultSchema>): string {
  const blocks = content.map(
    ({ type, text, resource, uri }) => text ?? resource?.text ?? uri ?? `[${type} left out]`,
  );
  const text = blocks.join("\n") || (JSON.stringify(structuredContent) ?? "");
  return isError ? `Error: ${text}` : text;
}

/** They are listed with the task, since the system prompt is the harness's alone. */
export function announceSkills(instruction: string, skills: Equipment["skills"]): string {
  if (skills.length === 0) return instruction;
  const listing = skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return `${instruction}\n\nThis task comes with skills, which the skill tool opens:\n\n${listing}`;
}

/** Of two skills with one name, the harness's is opened. */
export function withTaskSkills(harness: Harness, skills: Equipment["skills"]): Harness {
  const added = skills.map((skill) => ({ ...skill, path: `skills/${skill.name}/SKILL.md` }));
  return { ...harness, skills: [...harness.skills, ...added] };
}
