/** How far an outside agent has come. It is stored with every addition to the journal. */

import { z } from "zod";
import { toolCallSchema } from "../domain/messages.js";
import { callKindSchema, cueSchema, jobSchema, notesSchema } from "../executors/memory.js";

/** The name of the main agent's thread. A subagent's is the id of the call that started it. */
export const MAIN = "";

/** A checkpoint of the sandbox, and how many were taken before it. */
const momentSchema = z.object({ checkpoint: z.string(), order: z.number() });
export type Moment = z.infer<typeof momentSchema>;

/** One conversation with the model, at its latest request. */
const threadSchema = z.object({
  kind: callKindSchema,
  at: momentSchema,
  /** The hashes of its items, and of the answer if one has come. */
  conversation: z.array(z.string()),
  answer: z.string().optional(),
  /** For each of its turns so far, whether the model wrote any text. */
  spoke: z.array(z.boolean()),
  /** The answer's calls. */
  awaited: z.array(toolCallSchema),
  /** Another thread's checkpoint may hold a part of their work. */
  halfDone: z.boolean(),
  notes: notesSchema,
  jobs: z.array(jobSchema),
  /** The calls that started those of its jobs which are subagents. */
  subagents: z.array(toolCallSchema),
});
export type Thread = z.infer<typeof threadSchema>;

/** The calls of one answer, which started or spoke to something that still runs. */
const startSchema = z.object({
  before: momentSchema,
  directory: cueSchema.optional(),
  calls: z.array(toolCallSchema),
  /** Its processes that are no job of the program's. */
  detached: z.array(z.number()),
  /** It may have changed what a server, or an MCP server, holds in memory. */
  spokeTo: z.enum(["server", "mcp"]).optional(),
});
export type Start = z.infer<typeof startSchema>;

export const standingSchema = z.object({
  latest: momentSchema,
  threads: z.record(z.string(), threadSchema),
  starts: z.array(startSchema),
  /** For each server that listens, the order of the first checkpoint at which it did. */
  servers: z.record(z.string(), z.number()),
  /** The ids of all the processes that the agent's commands have left. */
  pids: z.array(z.number()),
  /** What has kept Pawl from following the agent since the main thread's last request. */
  obstacle: z.string().optional(),
});
export type Standing = z.infer<typeof standingSchema>;

export const progressSchema = z.object({
  standing: standingSchema,
  steps: z.object({ waiting: z.array(toolCallSchema), missedChanges: z.boolean() }),
  spentMs: z.number(),
  /** The journal has its last entries. */
  closed: z.boolean(),
});
export type Progress = z.infer<typeof progressSchema>;

/** Why a new process cannot be brought to where this one stood, if it cannot. */
export function whyLost({ threads, obstacle }: Standing): string | undefined {
  if (!threads[MAIN]) return "its program did not say whose requests it made";
  if (obstacle) return obstacle;
  for (const [name, { halfDone, notes, jobs, subagents }] of Object.entries(threads)) {
    const note = Object.values(notes).find(({ lost, neededBy }) => lost && !neededBy);
    if (note) return `it had ${note.lost}`;
    if (halfDone) return "files changed while a command ran beside a subagent";
    if (name !== MAIN && jobs.length > subagents.length)
      return "a subagent had a command in the background";
  }
  return undefined;
}
