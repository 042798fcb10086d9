import { z } from "zod";
import type { Reply, Usage } from "../../domain/messages.js";
import { isObject } from "../json.js";

export type Json = Record<string, unknown>;

/** What a program tells the model that a tool call gave. */
export type ToolOutput = { callId: string; output: string };

export type StreamEvent = Json & { type: string };

export type Reading = { reply: Reply; usage: Usage };

/** One provider's API, as a program other than Pawl speaks it. */
export type Wire = {
  /** The program's headers that go on to the server. */
  headers: readonly string[];
  /** The request without whatever makes the provider run tools, keep state or change the model. */
  confine(request: Json, seed: number): Json;
  outputsIn(request: Json): ToolOutput[];
  /** Throws if the answer is not of this API. A count that it lacks is 0. */
  read(answer: Json): Reading;
  /** A whole answer as the server-sent events that would have carried it. */
  stream(answer: Json): string;
};

export const countSchema = z.number().nonnegative().catch(0);

/** The members of a list that fit the schema. APIs keep gaining kinds that Pawl need not read. */
export function those<T>(schema: z.ZodType<T>, list: unknown): T[] {
  return Array.isArray(list) ? list.flatMap((item) => schema.safeParse(item).data ?? []) : [];
}

export function objectsIn(list: unknown): Json[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/** All three APIs give content as a string, or as parts of which some have `text`. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return those(z.object({ text: z.string() }), content)
    .map(({ text }) => text)
    .join("\n");
}

export function omit(request: Json, fields: readonly string[]): Json {
  return Object.fromEntries(Object.entries(request).filter(([field]) => !fields.includes(field)));
}

export function keepTools(request: Json, runsInSandbox: (tool: Json) => boolean): Json {
  if (request.tools === undefined) return request;
  return { ...request, tools: objectsIn(request.tools).filter(runsInSandbox) };
}

export function namedEvents(events: readonly StreamEvent[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}
