import { z } from "zod";

const KNOWN_AGENTS = ["claude-code", "codex"] as const;

const outsideAgentSchema = z
  .strictObject({
    name: z.enum(KNOWN_AGENTS).optional(),
    /** Shell code that does the task. */
    command: z.string().trim().min(1).optional(),
    /** The program on the host; for a command, a file or folder that it needs. */
    path: z.string().min(1).optional(),
  })
  .refine(
    ({ name, command }) => (name === undefined) !== (command === undefined),
    "expected either name or command",
  );
export type OutsideAgent = z.infer<typeof outsideAgentSchema>;

export const agentSettingsSchema = z.union(
  [z.enum(["builtin", ...KNOWN_AGENTS]), outsideAgentSchema],
  { error: "expected builtin, claude-code, codex, { name, path } or { command }" },
);
export type AgentSettings = z.infer<typeof agentSettingsSchema>;

/** Nothing for Pawl's own loop. */
export function outsideAgentOf(agent: AgentSettings): OutsideAgent | undefined {
  if (agent === "builtin") return undefined;
  return typeof agent === "string" ? { name: agent } : agent;
}
