import { z } from "zod";
import type { ToolSpec } from "../domain/messages.js";
import { describeIssues } from "../system/validate.js";

export type ToolResult = {
  output: string;
  /** The agent is done. */
  finished?: boolean;
  /** The call was refused because it reached for something that the role may not have. */
  outOfBounds?: boolean;
};

export function outOfBounds(reason: string): ToolResult {
  return { output: `Error: ${reason}`, outOfBounds: true };
}

export type Tool = ToolSpec & {
  /** Runs again when an episode resumes, so anything costly in it goes through `Effects`. */
  run(args: Record<string, unknown>): Promise<ToolResult>;
};

export function defineTool<Args>(
  name: string,
  description: string,
  schema: z.ZodType<Args>,
  run: (args: Args) => Promise<ToolResult | string> | ToolResult | string,
): Tool {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    parameters,
    async run(args): Promise<ToolResult> {
      const parsed = schema.safeParse(args);
      if (!parsed.success) {
        // Only the probes are strict, so that an argument such as `budget` is not passed over in silence.
        const outOfBounds = parsed.error.issues.some(({ code }) => code === "unrecognized_keys");
        return { output: `Error: ${describeIssues(parsed.error)}`, outOfBounds };
      }
      const result = await run(parsed.data);
      return typeof result === "string" ? { output: result } : result;
    },
  };
}

/** Keeps both ends, where commands put what matters. */
export function cutMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const cut = `${text.slice(0, half)}\n[${text.length - 2 * half} characters cut]\n${text.slice(-half)}`;
  // A cut through a surrogate pair leaves text that some servers refuse.
  return Buffer.from(cut).toString();
}
