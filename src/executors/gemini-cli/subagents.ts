import { z } from "zod";
import { readFrontMatter } from "../front-matter.js";
import type { Folder } from "../layout.js";

const SUBAGENT = /^\.gemini\/agents\/[^_/][^/]*\.md$/;

const anySchema = z.unknown().optional();
/** Gemini CLI skips a subagent with any other field. */
const subagentSchema = z.strictObject({
  kind: z.literal("local").optional(),
  name: z.string().regex(/^[a-z0-9_-]+$/),
  description: z.string().min(1),
  tools: z.array(z.string()).optional(),
  display_name: anySchema,
  mcp_servers: anySchema,
  model: anySchema,
  temperature: anySchema,
  max_turns: anySchema,
  timeout_mins: anySchema,
});

/** It has either a name or a problem. */
export type Subagent = { path: string; name: string | undefined; problem: string | undefined };

export function subagentsIn(folder: Folder): Subagent[] {
  return folder.paths
    .filter((path) => SUBAGENT.test(path))
    .map((path) => {
      const { fields = {} } = readFrontMatter(folder.text(path) ?? "");
      const { data, error } = subagentSchema.safeParse(fields);
      const issue = error?.issues[0];
      const problem =
        issue && `Gemini CLI skips this subagent: ${[...issue.path, issue.message].join(": ")}`;
      return { path, name: data?.name, problem };
    });
}
