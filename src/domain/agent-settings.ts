import { z } from "zod";

export const KNOWN_AGENTS = ["claude-code", "codex", "opencode", "gemini-cli"] as const;
export type KnownAgent = (typeof KNOWN_AGENTS)[number];

const outsideAgentSchema = z
  .strictObject({
    name: z.enum(KNOWN_AGENTS).optional(),
    /** Shell code that does the task. */
    command: z.string().trim().min(1).optional(),
    /** The program on the host; for a command, a file or folder that it needs. */
    path: z.string().min(1).optional(),
    /** What was at `path` when the run began. Pawl sets it. */
    digest: z
      .string()
      .regex(/^[0-9a-f]{64}$/)
      .optional(),
  })
  .refine(
    ({ name, command }) => (name === undefined) !== (command === undefined),
    "expected either name or command",
  );
export type OutsideAgent = z.infer<typeof outsideAgentSchema>;

export const agentSettingsSchema = z.union(
  [z.enum(["builtin", ...KNOWN_AGENTS]), outsideAgentSchema],
  { error: `expected builtin, ${KNOWN_AGENTS.join(", ")}, { name, path } or { command }` },
);
export type AgentSettings = z.infer<typeof agentSettingsSchema>;

/** Nothing for Pawl's own loop. */
export function outsideAgentOf(agent: AgentSettings): OutsideAgent | undefined {
  if (agent === "builtin") return undefined;
  return typeof agent === "string" ? { name: agent } : agent;
}

/** Nothing for Pawl's own loop and for a command, which have no layout of their own. */
export function knownAgentOf(agent: AgentSettings | undefined): KnownAgent | undefined {
  return agent && outsideAgentOf(agent)?.name;
}
