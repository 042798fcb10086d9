import { z } from "zod";
import type { Reply } from "../../domain/messages.js";
import { type Json, objectsIn } from "../json.js";
import type { Provider } from "../keys.js";
import type { Api } from "../routes.js";

/** What a program tells the model that a tool call gave. */
export type ToolOutput = {
  callId: string | undefined;
  /** The call itself, from a program that sends no ids. */
  call?: unknown;
  output: string;
  failed?: boolean;
};

export type StreamEvent = Json & { type: string };

/** The configured model, and a seed if it takes one. */
export type Target = { provider: Provider; name: string; seed: number | undefined };

/** One provider's API, as a program other than Pawl speaks it. */
export type Wire = {
  api: Api;
  /** The path that programs post to, as it is shown to people. */
  route: string;
  serves(path: string): boolean;
  wantsStream(path: string, request: Json): boolean;
  /** The program's headers that go on to the server. */
  headers: readonly string[];
  /** The request without whatever makes the provider run tools, keep state or change the model. */
  confine(request: Json, target: Target): Json;
  withCallIds?(answer: Json, seed: number): Json;
  outputsIn(request: Json): ToolOutput[];
  /** Throws if the answer is not of this API. */
  read(answer: Json): Reply;
  /** A whole answer as the server-sent events that would have carried it. */
  stream(answer: Json): string;
};

/** Its plug-ins, fallback models and stored settings, which it takes in each of its APIs. */
export const OPENROUTER_FIELDS = ["plugins", "models", "preset"];

/** For an API with one path, whose requests say whether they want a stream. */
export function servedAt(route: string): Pick<Wire, "route" | "serves" | "wantsStream"> {
  return {
    route,
    serves: (path) => path === route,
    wantsStream: (_path, { stream }) => Boolean(stream),
  };
}

/** The members of a list that fit the schema. APIs keep gaining kinds that Pawl need not read. */
export function those<T>(schema: z.ZodType<T>, list: unknown): T[] {
  return Array.isArray(list) ? list.flatMap((item) => schema.safeParse(item).data ?? []) : [];
}

/** Most APIs give content as a string, or as parts of which some have `text`. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return those(z.object({ text: z.string() }), content)
    .map(({ text }) => text)
    .join("\n");
}

export function keepTools(request: Json, runsInSandbox: (tool: Json) => boolean): Json {
  if (request.tools === undefined) return request;
  return { ...request, tools: objectsIn(request.tools).filter(runsInSandbox) };
}

export function namedEvents(events: readonly StreamEvent[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}
