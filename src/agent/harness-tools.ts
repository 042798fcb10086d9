import { z } from "zod";
import type { Harness } from "../harness/load.js";
import type { HarnessCode } from "./harness-code.js";
import { defineTool, type Tool, type ToolResult } from "./tool.js";

/** The tools that a harness adds to its role's own. `onUse` gets the file that took part. */
export function harnessTools(
  harness: Harness,
  code: HarnessCode,
  onUse: (file: string) => void,
): Tool[] {
  const evolved = harness.tools.map(
    ({ file, source, ...spec }): Tool => ({
      ...spec,
      async run(args): Promise<ToolResult> {
        onUse(file);
        const { value, failure } = await code.call({
          code: { file, source },
          name: "run",
          args: [args],
          returns: z.json(),
          toJournal: (result) => (typeof result === "string" ? result : JSON.stringify(result)),
        });
        return { output: failure ? `Error: ${failure.message}` : String(value ?? "") };
      },
    }),
  );
  return harness.skills.length > 0 ? [skillTool(harness, onUse), ...evolved] : evolved;
}

function skillTool({ skills }: Harness, onUse: (file: string) => void): Tool {
  return defineTool("skill", "Open a skill by name.", z.object({ name: z.string() }), (args) => {
    const skill = skills.find(({ name }) => name.toLowerCase() === args.name.toLowerCase());
    if (!skill) return `Error: the skills are ${skills.map(({ name }) => name).join(", ")}.`;
    onUse(skill.path);
    return skill.body;
  });
}
