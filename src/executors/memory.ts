/**
 * What a program holds only in its memory, and the tool calls that give that to a new process. The
 * gateway keeps the conversation itself, so no program's session files are read or written.
 */

import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { type ToolCall, toolCallSchema } from "../domain/messages.js";
import type { Json } from "../models/json.js";

export const callKindSchema = z.enum(["turn", "summary"]);

/** Whose request this is: the main agent's or a subagent's. A summary shortens its conversation. */
export type Caller = { id: string; kind: z.infer<typeof callKindSchema> };

export type Step = { call: ToolCall; output: string };

/** A command or a subagent in the background. `names` are what the model knows it by, its id first. */
export const jobSchema = z.object({ callId: z.string(), names: z.array(z.string()) });
export type Job = z.infer<typeof jobSchema>;

export const cueSchema = toolCallSchema.pick({ name: true, args: true });
/** A call that the gateway makes up, and of which the model never hears. */
export type Cue = z.infer<typeof cueSchema>;

/** By any key, so that a later note replaces an earlier one. */
export const notesSchema = z.record(
  z.string(),
  z.object({
    /** Gives a new process the same memory. */
    cue: cueSchema.optional(),
    /** What no cue gives back, as in "the agent had ...". */
    lost: z.string().optional(),
    /** The loss matters only once a call matches this pattern, as its name, a space and its arguments. */
    neededBy: z.string().optional(),
  }),
);
export type Notes = z.infer<typeof notesSchema>;

/** The key of the note that puts the shell in its directory. */
export const DIRECTORY = "directory";

export type Memory = {
  /** The field of a request that holds the conversation. */
  field: string;
  /** What it writes for itself, in paths that a new process makes anew. */
  isPrivate(path: string): boolean;
  /** Nothing for a request apart from any conversation, as for a title. */
  callerOf(headers: IncomingHttpHeaders): Caller | undefined;
  /** The text that a subagent is given, if this call starts one. */
  briefOf(call: ToolCall): string | undefined;
  /** Whether it only reads or waits. */
  isHarmless(call: ToolCall): boolean;
  /** The jobs that go on after these steps, which end the conversation. Older ones come first. */
  jobsAfter(jobs: readonly Job[], steps: readonly Step[], conversation: readonly Json[]): Job[];
  notesAfter(notes: Notes, steps: readonly Step[], conversation: readonly Json[]): Notes;
  /** Its reminders depend on how many turns the model has taken, and in which it said something. */
  countsTurns?: true;
  /** An answer of the program's API that makes these calls, and says that the context holds `tokens`. */
  answerWith(calls: readonly ToolCall[], says: { text: string; tokens: number }): Json;
  /** The conversation as it stands once more follows it. */
  asHistory?(conversation: readonly Json[]): Json[];
};
